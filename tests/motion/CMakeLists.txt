flockwire_test(motion USES motion io)
