set(uses core)
set(needs asio fmt threads)
set(installed TRUE)
