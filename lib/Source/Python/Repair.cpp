#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/LooseSizes.h"
#include "Source/Python/Torch.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

namespace cuarch {

using namespace python;

namespace {

constexpr int maxFormulaDepth = 10;
constexpr size_t maxRepairTrials = 3;
constexpr size_t maxTies = 3;

using BrokenLines = std::set<std::pair<std::string, unsigned>>;

bool isHeadSize(Role role) { return role == Role::Head || role == Role::ValueHead; }

double applyArithmetic(std::string_view operation, double left, double right) {
  if (operation == "+" || operation == "-")
    return operation == "+" ? left + right : left - right;
  if (operation == "*" || operation == "/")
    return operation == "*" ? left * right : left / right;
  if (operation == "//" || operation == "%")
    return operation == "//" ? std::floor(left / right) : left - right * std::floor(left / right);
  if (operation == "ceil" || operation == "round")
    return operation == "ceil" ? std::ceil(left) : std::nearbyint(left);
  if (operation == "floor" || operation == "trunc")
    return operation == "floor" ? std::floor(left) : std::trunc(left);
  return operation == "**" ? std::pow(left, right) : NAN;
}

/// The other arguments of layers that spell the same number in the same function or statement.
std::vector<Span> sameSizesBeside(Span number, int64_t value) {
  std::vector<const Node *> around = syntaxAround(number);
  auto function = std::ranges::find(around, NodeKind::Function, &Node::kind);
  std::vector<Span> found;
  if (around.size() > 1)
    walk(function == around.end() ? *around[1] : **function, [&](const Node &node) {
      if (node.is(NodeKind::Call) && contains("." + dottedName(node[0]), ".nn."))
        for (const Node &child : node.children)
          if (const Node &argument = child.is(NodeKind::Keyword) ? child[0] : child;
              argument.is(NodeKind::Integer) && argument.integer == value)
            found.push_back(argument.span);
      return true;
    });
  return holds(found, number) ? found : std::vector<Span>{number};
}

/// Works out, with no further run, what the constraints make of another number.
class SizeSolver {
public:
  SizeSolver(Span number, int64_t written, int64_t multiple, const std::vector<Constraint> &all)
      : written_(written), multiple_(multiple), spans_(sameSizesBeside(number, written)) {
    for (size_t before = 0; std::exchange(before, spans_.size()) != spans_.size();) {
      for (const Constraint &each : all)
        if (each.kind == Constraint::Kind::Equal && each.holds())
          addTwin(each);
      loose_ = findLooseSizes(all, multiple, [&](const Value &size) { return depends(size); });
      for (const Value &size : loose_.related)
        addTwinsIn(size);
    }
    for (const Constraint &each : all) {
      if (each.kind == Constraint::Kind::Expected || each.kind == Constraint::Kind::Produced)
        continue;
      if (each.kind == Constraint::Kind::Sized) {
        if (each.blamed == number.place() && depends(each.left))
          sizes_.push_back(each);
      } else if (each.kind == Constraint::Kind::Unseen || each.kind == Constraint::Kind::Shared) {
        if (depends(each.left) && (!unseen_ || each.kind == Constraint::Kind::Shared))
          unseen_ = &each;
      } else if ((depends(each.left) || depends(each.right)) &&
                 (each.holds() ||
                  (each.kind != Constraint::Kind::Equal && isProportional(each.left)))) {
        rules_.push_back(each);
      }
    }
    const Libraries &libraries = Libraries::builtin();
    keepOnly([&](const Constraint &size) {
      return size.left.asInteger() >=
             (isHeadSize(size.role) ? libraries.alignmentBytes : libraries.smallestPaddedSize);
    });
    // No number makes both `width` and `width + 3` round.
    keepOnly([&](const Constraint &size) { return isProportional(size.left); });
  }

  const std::vector<Span> &spans() const { return spans_; }
  /// Where the number goes out of sight, if it does.
  const Constraint *unseen() const { return unseen_; }
  const LooseSizes &loose() const { return loose_; }

  /// The nearest first. Those that keep every quotient exact come before the others.
  std::vector<int64_t> candidates(bool isLiteral) const {
    bool isDivided = std::ranges::any_of(rules_, [](const Constraint &rule) {
      return rule.kind != Constraint::Kind::Equal && rule.right.asInteger() > 2;
    });
    // A size that is only ever an output counts something, as a vocabulary does, and cannot shrink.
    bool isWidth = std::ranges::any_of(sizes_, [](const Constraint &size) {
      return size.role == Role::InChannels || size.role == Role::K || isHeadSize(size.role);
    });
    std::vector<int64_t> found;
    for (bool isStrict : {true, false})
      for (int64_t number : sizesNear(written_, multiple_, isLiteral && isDivided && isWidth))
        if (found.size() < maxRepairTrials && admits(number, isStrict))
          appendNew(found, number);
    return found;
  }

  /// The numbers that this one is tied to.
  std::vector<Related> ties() const {
    std::vector<Related> found;
    for (const Constraint &rule : rules_) {
      Values others;
      for (const Value *side : {&rule.left, &rule.right})
        if (!depends(*side))
          appendAll(others, operandsOf(*side));
      auto largest = std::ranges::max_element(others, {}, &Value::asInteger);
      if (largest != others.end() && largest->asInteger() > 2 && found.size() < maxTies &&
          !holds(found, largest->origin().place(), &Related::place))
        found.push_back(
            {largest->origin().place(),
             concat("change it together with this ", largest->asInteger(),
                    rule.kind == Constraint::Kind::Equal ? ", which it must match"
                                                         : ", with which it must divide")});
    }
    return found;
  }

private:
  bool isNumber(const Value &value) const {
    return value.isInteger() && value.asInteger() == written_ && holds(spans_, value.origin());
  }

  bool depends(const Value &value, int depth = 0) const {
    const Derivation *made = depth < maxFormulaDepth ? value.derivation() : nullptr;
    return isNumber(value) ||
           (made && (depends(made->left, depth + 1) || depends(made->right, depth + 1)));
  }

  bool isProportional(const Value &value, int depth = 0) const {
    const Derivation *made = depth < maxFormulaDepth ? value.derivation() : nullptr;
    if (isNumber(value) || !made)
      return isNumber(value);
    bool left = isProportional(made->left, depth + 1);
    bool right = isProportional(made->right, depth + 1);
    return isOneOf(made->operation, {"+", "-"}) ? left && right
           : made->operation == "*"             ? left || right
                                                : left && made->operation != "%";
  }

  double valueWith(int64_t number, const Value &value, int depth = 0) const {
    const Derivation *made = depth < maxFormulaDepth ? value.derivation() : nullptr;
    if (isNumber(value) || !made)
      return isNumber(value) ? static_cast<double>(number) : value.asReal();
    double left = valueWith(number, made->left, depth + 1);
    double right = valueWith(number, made->right, depth + 1);
    bool isSame = left == made->left.asReal() && right == made->right.asReal();
    return isSame ? value.asReal() : applyArithmetic(made->operation, left, right);
  }

  /// An equal size that is written apart has to be rewritten too.
  void addTwin(const Constraint &equality) {
    if (depends(equality.left) != depends(equality.right))
      addTwinsIn(depends(equality.left) ? equality.right : equality.left);
  }

  void addTwinsIn(const Value &size) {
    for (const Value &operand : operandsOf(size))
      if (operand.asInteger() == written_ && parseInteger(operand.origin().text()) == written_)
        appendNew(spans_, operand.origin());
  }

  /// Leaves out the sizes that fail the test, unless no fault would be left to mend.
  template <class Test> void keepOnly(Test test) {
    if (std::ranges::any_of(sizes_, [&](const Constraint &size) {
          return test(size) && size.left.asInteger() % multiple_ != 0;
        }))
      std::erase_if(sizes_, std::not_fn(test));
  }

  bool admits(int64_t number, bool isStrict) const {
    auto whole = [&](const Value &value) {
      double result = valueWith(number, value);
      return std::abs(result) < 1e18 ? static_cast<int64_t>(result) : -1;
    };
    return std::ranges::all_of(
               sizes_, [&](const Constraint &size) { return whole(size.left) % multiple_ == 0; }) &&
           std::ranges::all_of(rules_, [&](const Constraint &rule) {
             return (!isStrict && rule.kind == Constraint::Kind::Quotient && !rule.holds()) ||
                    rule.holdsFor(whole(rule.left), whole(rule.right));
           });
  }

  int64_t written_;
  int64_t multiple_;
  /// Where the number is written, with its twins.
  std::vector<Span> spans_;
  std::vector<Constraint> sizes_;
  std::vector<Constraint> rules_;
  const Constraint *unseen_ = nullptr;
  LooseSizes loose_;
};

BrokenLines brokenLines(const std::vector<Constraint> &constraints) {
  BrokenLines lines;
  for (const Constraint &each : constraints)
    if (each.place && !each.holds() &&
        (each.kind == Constraint::Kind::Equal || each.kind == Constraint::Kind::Divides))
      lines.emplace(each.place.file->path(), each.place.place().line);
  return lines;
}

/// A job script has been evaluated already, so its numbers are rewritten in the arguments.
Text withNumber(const Text &word, const std::vector<Span> &spans, const std::string &number) {
  for (const Text::Piece &piece : word.pieces())
    for (Span span : spans)
      if (piece.verbatim && piece.origin.contains(span)) {
        size_t at = piece.offset + span.begin - piece.origin.begin;
        return word.substr(0, at) + Text(number, span) + word.substr(at + span.end - span.begin);
      }
  return word;
}

/// Evaluates the runs with the number rewritten, and gives the lines that then fail.
BrokenLines tryNumber(int64_t number, const std::vector<Span> &spans, std::vector<ModelRun> runs,
                      const ModelCodeOptions &options, FileSystem &files) {
  std::map<const SourceFile *, std::vector<Replacement>> edits;
  for (Span span : spans)
    edits[span.file].push_back({span.begin, span.end, concat(number)});
  FileSystem edited(&files);
  for (auto &[file, replacements] : edits)
    edited.put(file->path(), file->bytesAfter(std::move(replacements)));
  BrokenLines lines;
  for (ModelRun &run : runs) {
    for (Text &word : run.arguments)
      word = withNumber(word, spans, concat(number));
    for (auto &[name, value] : run.environment)
      value = withNumber(value, spans, concat(number));
    Torch torch(run, options, edited);
    torch.follow();
    lines.merge(brokenLines(torch.constraints()));
  }
  return lines;
}

/// An odd number is seldom written twice in a file by chance.
unsigned lineRepeating(Span number, const std::vector<Span> &rewritten) {
  const SourceFile &file = *number.file;
  std::vector<size_t> offsets;
  if (isPythonCode(file.path()))
    walk(syntaxOf(file).root, [&](const Node &node) {
      if (node.is(NodeKind::Integer) && node.span.text() == number.text())
        offsets.push_back(node.span.begin);
      return true;
    });
  else if (isConfigFile(file.path()))
    for (const Assignment &each : assignmentsIn(file.text()))
      if (each.value == number.text())
        offsets.push_back(each.offset);
  for (size_t offset : offsets)
    if (!holds(rewritten, file.span(offset, offset + number.text().size())))
      return file.lineOf(offset);
  return 0;
}

/// " on line 7", with the file's name where that is another.
std::string whereBeside(Span place, Span number) {
  if (!place || place.file->path().ends_with(".ipynb"))
    return {};
  return concat(" on line ", place.place().line,
                place.file == number.file ? ""
                                          : concat(" of ", path::filename(place.file->path())));
}

std::string whatWasNotTried(const SizeSolver &solver, Span number) {
  std::vector<std::string> parts;
  if (const Constraint *unseen = solver.unseen(); unseen && unseen->place) {
    std::string_view call = unseen->place.text();
    parts.push_back(concat(call.substr(0, findAny(call, "(\n")), ", which is given it too"));
  }
  if (solver.loose().isFedUnseen)
    parts.emplace_back("whatever makes the layer's input, which must be padded to match");
  // A notebook's lines are not those of its code.
  if (unsigned line = lineRepeating(number, solver.spans()))
    parts.push_back(concat("the other ", number.text(),
                           number.file->path().ends_with(".ipynb") ? "" : concat(" on line ", line),
                           ", which may have to change with it"));
  return join(parts, "; ");
}

/// What the runs give as the model stands.
struct BeforeRepair {
  std::vector<Size> sizes;
  std::vector<Constraint> constraints;
};

Repair repairSize(const Place &place, int64_t multiple, const BeforeRepair &before,
                  const std::vector<ModelRun> &runs, const ModelCodeOptions &keeping,
                  FileSystem &files) {
  std::set<int64_t> written;
  bool isLiteral = true;
  for (const Size &size : before.sizes)
    if (size.place == place && size.value % multiple != 0) {
      written.insert(size.written);
      isLiteral &= size.literal;
    }
  // An expression may stand for several numbers.
  if (written.size() != 1)
    return {};

  Span number = files.require(place.path).spanOf(place);
  SizeSolver solver(number, *written.begin(), multiple, before.constraints);
  const Constraint *unseen = solver.unseen();
  if (unseen && unseen->kind == Constraint::Kind::Shared)
    return {.caveat = "the heads must divide it, and the code does not say how many there are"};
  if (const Values &related = solver.loose().related; !related.empty())
    return {.caveat =
                concat("it may have to change together with the size ", related.front().asInteger(),
                       whereBeside(related.front().origin(), number))};
  Repair repair{.ties = solver.ties()};
  BrokenLines alreadyBroken = brokenLines(before.constraints);
  for (int64_t candidate : solver.candidates(isLiteral)) {
    BrokenLines broken =
        isLiteral ? tryNumber(candidate, solver.spans(), runs, keeping, files) : BrokenLines();
    std::erase_if(broken, [&](const auto &line) { return alreadyBroken.contains(line); });
    if (broken.empty()) {
      repair = {.value = candidate};
      repair.caveat = whatWasNotTried(solver, number);
      for (Span span : solver.spans())
        if (span != number)
          repair.twins.push_back(span.place());
      break;
    }
    if (const auto &[path, line] = *broken.begin(); repair.ties.empty())
      repair.ties.push_back(
          {files.require(path).line(line).place(), concat("this fails with ", candidate)});
  }
  return repair;
}

} // namespace

std::map<Place, Repair> repairSizes(const UnalignedNumbers &numbers,
                                    const std::vector<ModelRun> &runs,
                                    const ModelCodeOptions &options, FileSystem &files) {
  ModelCodeOptions keeping = options;
  keeping.keepsConstraints = true;
  // The constraints' values live as long as their runs.
  std::deque<Torch> evaluated;
  BeforeRepair before;
  for (const ModelRun &run : runs) {
    for (const FoundCall &found : evaluated.emplace_back(run, keeping, files).follow().calls)
      for (const Dimension &dimension : found.call.dimensions)
        before.sizes.push_back(dimension.size);
    appendAll(before.constraints, evaluated.back().constraints());
  }
  std::map<Place, Repair> repairs;
  for (const auto &[place, multiple] : numbers)
    repairs[place] = repairSize(place, multiple, before, runs, keeping, files);
  return repairs;
}

} // namespace cuarch
