// Classic pcap in all its dialects, through libpcap.

#include "tools/capture/frame_source.hpp"

#include <pcap/pcap.h>

#include <array>
#include <cstdio>

namespace flockwire::capture {
namespace {

template <class Count, class Size>
Count read_input(void* input, char* into, Size size) {
  const ByteSpan room(reinterpret_cast<std::uint8_t*>(into), static_cast<std::size_t>(size));
  return static_cast<Count>(static_cast<InputStream*>(input)->read_some(room));
}

/// libpcap reads only from a FILE.
std::FILE* as_file(InputStream& input) {
#ifdef __linux__
  return fopencookie(&input, "rb", {.read = read_input<ssize_t, std::size_t>});
#else
  return funopen(&input, read_input<int, int>, nullptr, nullptr, nullptr);
#endif
}

class PcapSource final : public FrameSource {
 public:
  explicit PcapSource(pcap_t* handle) : handle_(handle, pcap_close) {
    // libpcap gives the system's own DLT_ numbers, of which these two differ from those in files.
    const int type = pcap_datalink(handle);
    link_type_ = type == DLT_RAW ? 101 : (type == DLT_LOOP ? 108 : static_cast<unsigned>(type));
  }

  Result<std::optional<Frame>> next() override {
    pcap_pkthdr* header = nullptr;
    const std::uint8_t* bytes = nullptr;
    const int status = pcap_next_ex(handle_.get(), &header, &bytes);
    if (status == PCAP_ERROR_BREAK) return std::optional<Frame>{};
    if (status != 1) return Error{pcap_geterr(handle_.get())};
    const Time time = frame_time(static_cast<std::uint32_t>(header->ts.tv_sec), header->ts.tv_usec);
    return std::optional(Frame{time, link_type_, {bytes, header->caplen}});
  }

 private:
  std::unique_ptr<pcap_t, void (*)(pcap_t*)> handle_;
  unsigned link_type_;
};

}  // namespace

Result<std::unique_ptr<FrameSource>> open_pcap(InputStream& input) {
  std::FILE* file = as_file(input);
  if (file == nullptr) return Error{"out of memory"};
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  pcap_t* handle = pcap_fopen_offline_with_tstamp_precision(file, PCAP_TSTAMP_PRECISION_NANO, error.data());
  if (handle == nullptr) {
    std::fclose(file);
    return Error{error.data()};
  }
  return std::unique_ptr<FrameSource>(std::make_unique<PcapSource>(handle));
}

}  // namespace flockwire::capture
