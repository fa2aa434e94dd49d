rainbow_pytest(real_kernel test_kernel.py LABELS slow)
