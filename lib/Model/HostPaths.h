#pragma once

#include "Arch/Arch.h"
#include "Support/Place.h"

#include <cstdint>
#include <map>
#include <tuple>

namespace cuarch {

/// A set of compute capabilities: a bit for each architecture of the catalogue, in its order.
using GpuMask = uint64_t;
inline constexpr GpuMask everyGpu = ~GpuMask{0};

/// A capability that the catalogue lacks counts as the nearest below it.
GpuMask maskOf(Arch capability);

/// The GPUs that could be given code compiled for an architecture, by JIT too.
GpuMask gpusThatCouldLoad(Arch virtualArch);

/// What a function is known by, the same in every source. `file` is empty unless the function has
/// internal linkage.
std::string functionIdentity(std::string_view name, std::string_view qualifiedName,
                             size_t parameters, std::string_view file);
/// The caller of code that is not followed, and that any GPU gets to.
std::string unknownCaller();
/// "run".
std::string unqualifiedName(std::string_view identity);
/// A class or namespace that it is in, as far inside as is plain; empty where there is none.
std::string scopeName(std::string_view identity);
bool isFileLocal(std::string_view identity);

/// Something that a host function does on the way to a kernel.
struct HostStep {
  enum class Kind {
    /// It calls `to`, or takes the address of that function or kernel.
    Call,
    Launch,
    /// It raises the kernel's limit on dynamic shared memory.
    OptIn,
    /// It launches the kernel in clusters. Its masks hold only GPUs that have none.
    ClusterLaunch,
    /// It gets to its other steps past a function or a variable that another file may decide. `to`
    /// is that name alone.
    Relies,
    /// Some file decides what goes by the name `to` with a test of the device. `from` is empty.
    Decides,
    /// `to` is instantiated for other files to call. `from` is empty.
    Offers,
  };

  Kind kind = Kind::Call;
  std::string from;
  /// Empty for an opt-in whose kernel is not known.
  std::string to;
  Place place;
  /// The GPUs on which it gets here from the start of `from`. A GPU is left out where every path
  /// passes a test of the device that turns it away, or that cannot be decided.
  GpuMask gpus = everyGpu;
  /// Those too that only such an undecided test could keep away.
  GpuMask possibleGpus = everyGpu;
  /// The dynamic shared memory of a launch or an opt-in, where it is constant.
  std::optional<uint64_t> bytes;
  /// Only `build` asks for a launch's shape: its threads a block where they are constant, and the
  /// x, y and z of its block and grid, with 0 for one that is not.
  std::optional<uint64_t> threads;
  std::vector<uint64_t> block;
  std::vector<uint64_t> grid;
  /// For a launch: a test that was not understood may keep that shape away. For a call: it passes a
  /// size towards a launch, and was not followed.
  bool isSizeInDoubt = false;

  bool hasShape() const { return !block.empty() || !grid.empty(); }
  auto operator<=>(const HostStep &) const = default;
};

inline auto serialFields(HostStep &s) {
  return std::tie(s.kind, s.from, s.to, s.place, s.gpus, s.possibleGpus, s.bytes, s.threads,
                  s.block, s.grid, s.isSizeInDoubt);
}

/// The steps of a target's files together. A function or kernel that none of them leads to is
/// taken to be called from outside, on any GPU.
class HostPaths {
public:
  explicit HostPaths(std::vector<HostStep> steps);

  const std::vector<HostStep> &steps() const { return steps_; }
  GpuMask gpusReaching(const std::string &function) const;
  GpuMask gpusReaching(const HostStep &step) const { return gpusReaching(step.from) & step.gpus; }
  /// With those that get there unless a test that was not decided turns them away.
  GpuMask gpusPossiblyReaching(const std::string &function) const;
  /// The functions from which the paths to any of `functions` start, and those on the way that
  /// turn out to have a test before them. A caller in another file would change what gets there.
  std::set<std::string> entriesTo(const std::set<std::string> &functions) const;
  /// The names on which those paths rely.
  std::set<std::string> reliedOnBy(const std::set<std::string> &functions) const;

private:
  std::set<std::string_view> onWayTo(const std::set<std::string> &functions) const;
  std::set<std::string_view> targetsOf(HostStep::Kind kind) const;

  std::vector<HostStep> steps_;
  std::map<std::string, GpuMask> reaching_;
  std::map<std::string, GpuMask> possiblyReaching_;
};

} // namespace cuarch
