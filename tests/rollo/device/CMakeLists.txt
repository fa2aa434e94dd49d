rainbow_device_program(test-rollo-answers answers.c ../known_answers.c)
rainbow_device_program(test-rollo-encapsulate encapsulate.c)
