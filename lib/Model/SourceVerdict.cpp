#include "Model/SourceVerdict.h"

#include "Support/Collections.h"

namespace cuarch {

SourceVerdict SourceVerdict::open(Ground gap) {
  SourceVerdict verdict(SourceSupport::Open);
  verdict.gaps_.push_back(std::move(gap));
  return verdict;
}

SourceVerdict SourceVerdict::emptyKernel(Ground fault) {
  SourceVerdict verdict(SourceSupport::EmptyKernel);
  verdict.fault_ = std::move(fault);
  return verdict;
}

SourceVerdict SourceVerdict::fails(Ground fault) {
  SourceVerdict verdict(SourceSupport::Fails);
  verdict.fault_ = std::move(fault);
  return verdict;
}

std::string_view SourceVerdict::name() const {
  return isClear() ? "clear" : isOpen() ? "open" : "fails";
}

void SourceVerdict::add(const SourceVerdict &other) {
  if (other.support_ > support_) {
    support_ = other.support_;
    fault_ = other.fault_;
  }
  for (const Ground &gap : other.gaps_)
    if (!holds(gaps_, gap))
      gaps_.push_back(gap);
}

SourceVerdict notAnalysed(const std::string &path) {
  return SourceVerdict::open({{path},
                              "this source was not analysed for that architecture",
                              "not analysed",
                              "name the file, with its flags after --"});
}

} // namespace cuarch
