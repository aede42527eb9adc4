// torch's TORCH_CUDA_ARCH_LIST.

#include "Arch/ListParts.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <utility>

namespace cuarch {
namespace {

constexpr std::string_view ptxSuffix = "+PTX";
constexpr std::string_view curlyQuotes[] = {"“", "”", "‘", "’"};

std::string torchError(std::string_view entry) {
  return concat("ValueError: Unknown CUDA arch (", entry, ") or GPU not supported");
}

std::string withoutQuotes(std::string text) {
  for (std::string_view quote : curlyQuotes)
    text = replaceAll(text, quote, "");
  return std::string(trim(text, "\"'"));
}

/// "86", "sm_86" and "8.6+ptx" can only mean one thing, and "8.0,8.6" a list.
std::optional<std::string> torchCorrectionOf(const std::string &entry) {
  std::vector<std::string> corrected;
  for (const std::string &word : splitWords(withoutQuotes(entry), ",\t\n")) {
    std::optional<Arch> arch = intendedArch(word);
    if (!arch)
      return std::nullopt;
    corrected.push_back(
        concat(arch->dotted(), contains(toUpper(word), ptxSuffix) ? ptxSuffix : ""));
  }
  return corrected.empty() ? std::nullopt : std::optional(join(corrected, ";"));
}

class ListReader {
public:
  explicit ListReader(Version torch)
      : torch_(torch), release_(Catalog::builtin().torchRelease(torch)) {}

  ArchRequest read(const Text &list) {
    std::vector<Text> entries = list.replaced(" ", ";").split(";");
    bool refusedEmpty = false;
    for (const Text &entry : entries) {
      if (!entry.isKnown())
        request_.addDoubt(entry.doubt());
      else if (!entry.empty())
        readEntry(entry);
      // Beside a hole, a separator may have something on its other side.
      else if (list.isKnown() && !std::exchange(refusedEmpty, true))
        refuseEmptyEntry(list);
    }
    return std::move(request_);
  }

private:
  void refuseEmptyEntry(const Text &list) {
    Refusal refusal = refusalOf(
        list, "torch splits its list at every space and ';', so this one has an empty entry",
        torchError(""));
    refusal.correction = join(splitWords(list.str(), "; "), contains(list.str(), ";") ? ";" : " ");
    request_.refusals.push_back(refusal);
  }

  void readEntry(const Text &entry) {
    auto name = release_.names.find(entry.str());
    // torch replaces names as substrings, so "Ampere+Tegra+PTX" is 8.7+PTX.
    std::string suffix;
    if (name == release_.names.end() && entry.str().ends_with(ptxSuffix)) {
      name = release_.names.find(entry.str().substr(0, entry.size() - ptxSuffix.size()));
      suffix = ptxSuffix;
    }
    if (name == release_.names.end())
      return readNumber(entry.str(), entry, false);
    for (const std::string &number : split(name->second + suffix, ';'))
      readNumber(number, entry, true);
  }

  void readNumber(const std::string &text, const Text &entry, bool implied) {
    bool wantsPtx = text.ends_with(ptxSuffix);
    std::string number = text.substr(0, text.size() - (wantsPtx ? ptxSuffix.size() : 0));
    std::optional<Arch> arch = Arch::parseDotted(number);
    if (arch) {
      request_.requested.push_back({Image::cubin(*arch), Spelling::Torch, entry, implied});
      if (wantsPtx)
        request_.requested.push_back({Image::ptx(*arch), Spelling::Torch, entry, implied});
    }
    bool beyondTables = torch_.withoutPatch() > Catalog::builtin().newestTorch;
    if (arch && (release_.entries.contains(number) || (beyondTables && !isImaginary(*arch, true))))
      return;

    Refusal refusal = refusalOf(entry, {}, torchError(text));
    bool isName = Catalog::builtin().torchReleases.back().names.contains(text);
    if (isName || (arch && !isImaginary(*arch, false))) {
      refusal.kind = Refusal::Kind::Unsupported;
      refusal.message = concat("torch ", torch_.majorMinor(), " does not take ", number);
    } else if (arch) {
      refusal.message = number + " is no architecture";
    } else {
      refusal.message =
          withoutQuotes(text) != text
              ? concat("the quotes in ", text, " are part of the value that torch gets")
              : concat("'", text, "' is not how torch spells an architecture");
      refusal.correction = implied ? std::nullopt : torchCorrectionOf(text);
    }
    if (arch)
      refusal.archs = {*arch};
    request_.refusals.push_back(refusal);
  }

  Version torch_;
  const TorchRelease &release_;
  ArchRequest request_;
};

} // namespace

ArchRequest readTorchList(const Text &list, Version torch, Span user) {
  bool isNative = list.str() == "native";
  if (!list.empty() && !isNative)
    return ListReader(torch).read(list);
  ArchRequest request;
  if (isNative && !Catalog::builtin().torchRelease(torch).entries.contains("native"))
    request.refusals.push_back(
        refusalOf(list, concat("torch ", torch.majorMinor(), " does not take native"),
                  torchError("native"), Refusal::Kind::Unsupported));
  else
    request.addDoubt(
        std::make_shared<Doubt>(Doubt::Kind::BuildMachine, list.origin() ? list.origin() : user,
                                concat("TORCH_CUDA_ARCH_LIST is ", isNative ? "native" : "not set",
                                       ", so torch asks the visible GPUs"),
                                "pass --env TORCH_CUDA_ARCH_LIST=..."));
  request.asksForNative = true;
  return request;
}

std::vector<std::string> writeTorchList(const ImageSet &images) {
  ArchSet ptx = archsOf(images, Image::Kind::Ptx);
  ArchSet all = archsOf(images, Image::Kind::Cubin);
  all.insert(ptx.begin(), ptx.end());
  std::vector<std::string> entries;
  for (Arch arch : all)
    entries.push_back(concat(arch.dotted(), ptx.contains(arch) ? ptxSuffix : ""));
  return entries;
}

} // namespace cuarch
