set(uses io wire)
set(needs fmt pcap zlib threads)
