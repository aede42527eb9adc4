#pragma once

#include "Model/HostPaths.h"
#include "Model/Serial.h"

namespace cuarch {

/// A function calls the next one on the way from a kernel to an instruction.
struct CallStep {
  /// "gemm<half, 3>". Empty for the use of a macro.
  std::string function;
  Place place;
};

/// Something that was not read or not decided, and that leaves a source open.
struct Gap {
  enum class Cause {
    /// `subject` is the header, as it is written.
    MissingHeader,
    /// Device code uses `subject`, which neither the project nor a stand-in declares.
    UnknownName,
    /// The build's flags, or the value that they give the macro `subject`, are not known.
    UnknownFlags,
    /// The tables say nothing of the instruction, intrinsic or type `subject`.
    NotInTables,
    /// Clang did not take code that could matter.
    NotUnderstood,
    /// One of cuarch's limits was reached.
    Limit,
    /// The source was left unread under `SourceJob::onlyIfSmall`.
    TooLarge,
    /// The kernel `subject` is empty, and a host test that was not decided may keep it from
    /// running.
    /// The place is the kernel's. No compiler can settle this.
    HostTest,
  };

  Cause cause = Cause::NotUnderstood;
  std::string subject;
  /// It may lie in a header.
  Place place;
  /// Stands alone in a log, with no remedy.
  std::string reason;

  auto operator<=>(const Gap &) const = default;
};

/// Something in a source that nvcc refuses for one architecture.
struct Failure {
  enum class Kind {
    /// An instruction, intrinsic or type that the architecture or toolkit lacks.
    Feature,
    /// The project defines a function that the toolkit has too.
    Collision,
    /// An `#error` or a `static_assert`; `needs` is its text.
    Assertion,
    /// A name, overload or definition of the project's that exists for other architectures only.
    Undeclared,
    /// The toolkit lacks `name`, which is spelt as in Arch/ApiTable.h.
    Api,
    /// It has the function `name`, with other parameters.
    Signature,
    /// Its header `name` needs a newer C++ standard.
    Standard,
    /// The kernel template `name` is launched, and defined in another file.
    ForeignTemplate,
    /// A host compiler looks for its header `name` in the wrong folder.
    MovedHeader,
  };

  Kind kind = Kind::Feature;
  std::string name;
  /// Completes "cp.async needs ...".
  std::string needs;
  std::string symptom;
  Place place;
  /// From the kernel inwards. Empty where it stands in the kernel, or fails without being reached.
  std::vector<CallStep> chain;
  /// The `#if` or other test that is meant to protect it, if one is known.
  Place guard;
  /// The toolkit's targets that do take it.
  ArchSet takenBy;
  /// The compiler's front end refuses it. Otherwise ptxas does, when it assembles the code.
  bool inFrontEnd = false;
  /// False where a condition on the way might turn out to be constant, and drop the code.
  bool certain = true;
  /// For an assertion: it passes under another toolkit, and on no other architecture.
  bool blamesToolkit = false;

  /// Whether it is about the toolkit's interface, and not about an architecture. `needs` then says
  /// why it is not certain, if it is not.
  bool isOfApi() const { return kind >= Kind::Api; }
};

/// One kernel, or one instantiation of a kernel template, as compiled for one architecture.
struct KernelFacts {
  enum class Work { Some, None, OnlyTraps };

  /// Its name among the `HostStep`s.
  std::string identity;
  std::string name;
  Place place;
  /// Other than `Some` only where the kernel does work on another architecture.
  Work work = Work::Some;
  /// The test that leaves it without work, if one is known.
  Place guard;

  /// A trap that only this architecture has, and that the kernel reaches on some of its paths.
  Place guardedTrap;

  uint64_t sharedBytes = 0;
  /// With the variables that may be dropped, and those whose size is not known exactly.
  uint64_t sharedBytesAtMost = 0;
  /// All of that memory is sure to be kept.
  bool sharedIsCertain = true;
  Place largestSharedVariable;

  /// Its `__launch_bounds__`; 0 where not given.
  uint64_t maxThreads = 0;
  uint64_t minBlocks = 0;
  Place boundsPlace;
};

/// The kernels of one name that nvcc emits for one architecture. Each overload and instantiation is
/// a hash, which is the same in every pass and in every version of the source.
struct KernelFamily {
  /// That of its first definition.
  Place place;
  std::set<uint64_t> working;
  /// Those that a test of the architecture or toolkit leaves without work.
  std::set<uint64_t> empty;
  /// The hashes of their identities, by which another source launches them.
  std::set<uint64_t> identities;
};

/// Device code that a test of the architecture leaves out.
struct SkippedPath {
  Place guard;
  /// The toolkit's targets for which it is compiled.
  ArchSet compiledFor;
};

/// What a source is for one virtual architecture.
struct DeviceFacts {
  std::vector<Failure> failures;
  /// Only those that a rule could have something to say about.
  std::vector<KernelFacts> kernels;
  /// All of them, by their unqualified names.
  std::map<std::string, KernelFamily> families;
  std::vector<SkippedPath> skippedPaths;
  std::vector<Gap> gaps;
};

/// A test of the architecture that cannot mean what it says.
struct GuardFault {
  enum class Kind {
    /// `name` is compared with `number`.
    WrongScale,
    /// The toolkit's version, `name`, is compared with `number` where `other` is meant.
    WrongVersionScale,
    /// `name` is written for `other`.
    Misspelt,
    /// It stands in the host function `name`.
    InHostFunction,
    /// It decides `name`, which the host function `other` uses at `use`.
    DecidesHostName,
  };

  Kind kind = Kind::WrongScale;
  Place place;
  std::string name;
  std::string other;
  int64_t number = 0;
  Place use;
  /// In a host function: the kernels that are named in what it leaves out.
  std::vector<std::string> kernelsLeftOut;
  /// For a host name: the toolkit's targets that are sure to get what the host does.
  ArchSet alikeOn;

  auto operator<=>(const GuardFault &) const = default;
};

/// What a source is under one toolkit and one list of architectures.
struct SourceFacts {
  std::map<Arch, DeviceFacts> device;
  std::vector<HostStep> hostSteps;
  std::vector<GuardFault> guardFaults;
  /// What some release of torch would refuse, of the kinds `Api` and `Standard`.
  std::vector<Failure> torchUses;
};

inline auto serialFields(Gap &g) { return std::tie(g.cause, g.subject, g.place, g.reason); }
inline auto serialFields(CallStep &s) { return std::tie(s.function, s.place); }
inline auto serialFields(Failure &f) {
  return std::tie(f.kind, f.name, f.needs, f.symptom, f.place, f.chain, f.guard, f.takenBy,
                  f.inFrontEnd, f.certain, f.blamesToolkit);
}
inline auto serialFields(KernelFacts &k) {
  return std::tie(k.identity, k.name, k.place, k.work, k.guard, k.guardedTrap, k.sharedBytes,
                  k.sharedBytesAtMost, k.sharedIsCertain, k.largestSharedVariable, k.maxThreads,
                  k.minBlocks, k.boundsPlace);
}
inline auto serialFields(KernelFamily &f) {
  return std::tie(f.place, f.working, f.empty, f.identities);
}
inline auto serialFields(SkippedPath &p) { return std::tie(p.guard, p.compiledFor); }
inline auto serialFields(DeviceFacts &d) {
  return std::tie(d.failures, d.kernels, d.families, d.skippedPaths, d.gaps);
}
inline auto serialFields(GuardFault &g) {
  return std::tie(g.kind, g.place, g.name, g.other, g.number, g.use, g.kernelsLeftOut, g.alikeOn);
}
inline auto serialFields(SourceFacts &s) {
  return std::tie(s.device, s.hostSteps, s.guardFaults, s.torchUses);
}

} // namespace cuarch
