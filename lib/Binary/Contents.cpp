#include "Binary/Contents.h"

#include "Binary/Fatbin.h"

namespace cuarch {

Contents readContents(const Entry &entry) {
  if (entry.image.kind == Image::Kind::Lto)
    return {};
  const SharedBytes bytes = unpack(entry);
  return entry.image.kind == Image::Kind::Ptx ? contentsOfPtx(bytes.view)
                                              : contentsOfCubin(bytes.view);
}

std::vector<BuiltKernel> readKernels(const Entry &entry) {
  if (entry.image.kind == Image::Kind::Lto)
    return {};
  const SharedBytes bytes = unpack(entry);
  return (entry.image.kind == Image::Kind::Ptx ? kernelsOfPtx : kernelsOfCubin)(bytes.view,
                                                                                entry.image);
}

} // namespace cuarch
