#include "tools/capture/ip_reassembler.hpp"

#include <algorithm>

namespace flockwire::capture {

std::optional<ByteView> IpReassembler::add(const Fragment& fragment, Time time) {
  const std::size_t end = fragment.offset + fragment.bytes.size();
  if (end > max_payload || (fragment.more && end % unit != 0)) {
    ++abandoned_;
    return std::nullopt;
  }
  while (!waiting_.empty() && (waiting_.size() > max_waiting || time - waiting_.front().started > timeout)) {
    waiting_.pop_front();
    ++abandoned_;
  }

  auto partial = std::find_if(waiting_.begin(), waiting_.end(), [&](const Partial& known) {
    return known.id == fragment.id && known.from == fragment.from && known.to == fragment.to;
  });
  if (partial == waiting_.end()) partial = waiting_.insert(partial, {fragment.from, fragment.to, fragment.id, time});
  partial->bytes.resize(std::max(partial->bytes.size(), end));
  std::copy(fragment.bytes.begin(), fragment.bytes.end(), ByteSpan(partial->bytes).subspan(fragment.offset).begin());
  for (std::size_t at = fragment.offset; at < end; at += unit) partial->have.set(at / unit);
  if (!fragment.more) partial->total = end;

  if (partial->total != partial->bytes.size() || partial->have.count() != (*partial->total + unit - 1) / unit) {
    return std::nullopt;
  }
  whole_ = std::move(partial->bytes);
  waiting_.erase(partial);
  return whole_;
}

}  // namespace flockwire::capture
