rainbow_device_program(test-curve25519 program.c)
