flockwire_test(io USES io)
