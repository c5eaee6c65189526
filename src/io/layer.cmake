set(uses core)
set(needs asio fmt threads)
