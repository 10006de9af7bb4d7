from tests.isolation import isolate_this_process

isolate_this_process()  # before any module reads the environment
