#include "Source/Cuda/Front/Condition.h"

#include "Source/Cuda/Front/Arithmetic.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <clang/AST/Expr.h>
#include <clang/Basic/OperatorPrecedence.h>

namespace cuarch::cuda {
namespace {

using namespace clang;
using Node = Condition::Node;

constexpr size_t maxExpansionSteps = 20000;
constexpr size_t maxNesting = 200;
constexpr size_t maxWords = 4000;

/// A token of a condition. After expansion, `kw_decltype` marks "is `name` defined?".
struct Word {
  tok::TokenKind kind = tok::unknown;
  Name name = nullptr;
  std::string number;
};
using Words = std::vector<Word>;

Word numberWord(bool value) { return {tok::numeric_constant, nullptr, value ? "1" : "0"}; }

Word wordOf(const Preprocessor &preprocessor, const Token &token) {
  if (token.is(tok::numeric_constant))
    return {token.getKind(), nullptr, preprocessor.getSpelling(token)};
  Name name = token.is(tok::raw_identifier)
                  ? preprocessor.getIdentifierInfo(token.getRawIdentifier())
                  : token.getIdentifierInfo();
  if (name && name->isCPlusPlusOperatorKeyword())
    return {name->getTokenID()};
  return {name ? tok::identifier : token.getKind(), name};
}

/// Splits the arguments that open at `at`, and moves `at` to their closing parenthesis.
std::vector<Words> takeArguments(const Words &words, size_t &at) {
  std::vector<Words> arguments(1);
  for (int depth = 0; ++at < words.size();) {
    tok::TokenKind kind = words[at].kind;
    depth += (kind == tok::l_paren) - (kind == tok::r_paren);
    if (depth < 0)
      break;
    if (kind == tok::comma && depth == 0)
      arguments.emplace_back();
    else
      arguments.back().push_back(words[at]);
  }
  return arguments;
}

class Expander {
public:
  Expander(const Preprocessor &preprocessor, const NameSet &varying,
           std::vector<Condition::Mention> &mentions)
      : preprocessor_(preprocessor), varying_(varying), mentions_(mentions) {}

  Words expand(const Words &words) {
    Words out;
    for (size_t at = 0; at < words.size(); ++at) {
      if (++steps_ > maxExpansionSteps || active_.size() > maxNesting)
        return {Word{}};
      if (!words[at].name || words[at].kind != tok::identifier)
        out.push_back(words[at]);
      else if (words[at].name->isStr("defined"))
        out.push_back(takeDefined(words, at));
      else
        appendAll(out, expandName(words, at));
    }
    return out;
  }

  Word isDefined(Name name) {
    mentions_.push_back({name, name->hasMacroDefinition(), false});
    return varying_.contains(name) ? Word{tok::kw_decltype, name}
                                   : numberWord(name->hasMacroDefinition());
  }

private:
  Word takeDefined(const Words &words, size_t &at) {
    bool parenthesised = at + 1 < words.size() && words[at + 1].kind == tok::l_paren;
    size_t name = at + 1 + parenthesised;
    at = name + parenthesised;
    return name < words.size() && words[name].name ? isDefined(words[name].name) : Word{};
  }

  Words expandName(const Words &words, size_t &at) {
    Word word = words[at];
    if (word.name->isStr("true") || word.name->isStr("false"))
      return {numberWord(word.name->isStr("true"))};
    const MacroInfo *macro = const_cast<Preprocessor &>(preprocessor_).getMacroInfo(word.name);
    mentions_.push_back({word.name, macro != nullptr, true});
    if (varying_.contains(word.name) || holds(active_, word.name))
      return {word};
    bool isCalled = at + 1 < words.size() && words[at + 1].kind == tok::l_paren;
    if (!macro || macro->isBuiltinMacro()) {
      if (isCalled)
        takeArguments(words, ++at);
      return {macro || isCalled ? Word{} : word};
    }
    if (macro->isFunctionLike() && !isCalled)
      return {word};
    Words body =
        substitute(*macro, macro->isFunctionLike() ? takeArguments(words, ++at) : noArguments_);
    active_.push_back(word.name);
    body = expand(body);
    active_.pop_back();
    return body;
  }

  Words substitute(const MacroInfo &macro, const std::vector<Words> &arguments) {
    Words out;
    ArrayRef<Token> tokens = macro.tokens();
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].is(tok::hashhash))
        continue;
      Words piece{wordOf(preprocessor_, tokens[at])};
      bool pastedLeft = at > 0 && tokens[at - 1].is(tok::hashhash);
      bool pastedRight = at + 1 < tokens.size() && tokens[at + 1].is(tok::hashhash);
      int parameter = piece[0].name ? macro.getParameterNum(piece[0].name) : -1;
      if (parameter >= 0) {
        piece = static_cast<size_t>(parameter) < arguments.size() ? arguments[parameter] : Words{};
        if (!pastedLeft && !pastedRight)
          piece = expand(piece);
      }
      if (pastedLeft && !out.empty() && !piece.empty()) {
        piece.front() = paste(out.back(), piece.front());
        out.pop_back();
      }
      appendAll(out, piece);
    }
    return out;
  }

  Word paste(const Word &left, const Word &right) const {
    auto spelling = [](const Word &word) {
      return word.name ? word.name->getName().str() : word.number;
    };
    if (varying_.contains(left.name) || varying_.contains(right.name) || spelling(left).empty())
      return {};
    std::string text = spelling(left) + spelling(right);
    return left.name ? Word{tok::identifier, preprocessor_.getIdentifierInfo(text)}
                     : Word{tok::numeric_constant, nullptr, text};
  }

  const Preprocessor &preprocessor_;
  const NameSet &varying_;
  std::vector<Condition::Mention> &mentions_;
  const std::vector<Words> noArguments_;
  std::vector<Name> active_;
  size_t steps_ = 0;
};

class ExpressionParser {
public:
  ExpressionParser(const Words &words, const NameSet &varying) : words_(words), varying_(varying) {}

  std::vector<Node> parse() {
    if (words_.size() > maxWords)
      return {Node{}};
    expression(prec::Conditional);
    if (at_ != words_.size())
      nodes_.emplace_back();
    return std::move(nodes_);
  }

private:
  tok::TokenKind peek() const { return at_ < words_.size() ? words_[at_].kind : tok::eod; }

  size_t add(Node node) {
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }

  size_t expression(int least) {
    size_t left = operand();
    while (true) {
      tok::TokenKind op = peek();
      int precedence = getBinOpPrecedence(op, true, true);
      if (precedence < least)
        return left;
      ++at_;
      if (op == tok::question) {
        size_t whenTrue = expression(prec::Conditional);
        ++at_;
        left = add({Node::Kind::Choice, op, 0, nullptr, {left, whenTrue, expression(precedence)}});
      } else {
        left = add({Node::Kind::Binary, op, 0, nullptr, {left, expression(precedence + 1)}});
      }
    }
  }

  size_t operand() {
    if (peek() == tok::eod)
      return add({});
    const Word &word = words_[at_++];
    switch (word.kind) {
    case tok::l_paren: {
      size_t inner = expression(prec::Conditional);
      ++at_;
      return inner;
    }
    case tok::exclaim:
    case tok::minus:
    case tok::plus:
    case tok::tilde:
      return add({Node::Kind::Unary, word.kind, 0, nullptr, {operand()}});
    case tok::kw_decltype:
      return add({.kind = Node::Kind::Defined, .macro = word.name});
    case tok::identifier:
      return add({.kind = varying_.contains(word.name) ? Node::Kind::Value : Node::Kind::Number,
                  .macro = word.name});
    default:
      std::optional<int64_t> number = integerLiteral(word.number);
      return add(number ? Node{.kind = Node::Kind::Number, .number = *number} : Node{});
    }
  }

  const Words &words_;
  const NameSet &varying_;
  std::vector<Node> nodes_;
  size_t at_ = 0;
};

std::optional<int64_t> apply(tok::TokenKind op, int64_t left, int64_t right) {
  const char *spelling = tok::getPunctuatorSpelling(op);
  for (int kind = BO_Mul; spelling && kind <= BO_Or; ++kind)
    if (BinaryOperator::getOpcodeStr(BinaryOperatorKind(kind)) == spelling)
      return calculate(BinaryOperatorKind(kind), left, right);
  return std::nullopt;
}

} // namespace

std::optional<int64_t> integerLiteral(StringRef spelling) {
  std::string digits = replaceAll(spelling.rtrim("uUlL"), "'", "");
  int64_t value = 0;
  return StringRef(digits).getAsInteger(0, value) ? std::nullopt : std::optional(value);
}

Lexer rawLexerAt(const Preprocessor &preprocessor, SourceLocation location) {
  const SourceManager &sources = preprocessor.getSourceManager();
  auto [file, offset] = sources.getDecomposedLoc(location);
  StringRef text = sources.getBufferData(file);
  return {sources.getLocForStartOfFile(file), preprocessor.getLangOpts(), text.begin(),
          text.begin() + offset, text.end()};
}

Condition::Condition(const Preprocessor &preprocessor, SourceLocation keyword, Form form,
                     const NameSet &varying) {
  Lexer lexer = rawLexerAt(preprocessor, keyword);
  Token token;
  lexer.LexFromRawLexer(token);
  Words words;
  while (true) {
    end_ = token.getEndLoc();
    lexer.LexFromRawLexer(token);
    if (token.is(tok::eof) || token.isAtStartOfLine())
      break;
    words.push_back(wordOf(preprocessor, token));
  }

  Expander expander(preprocessor, varying, mentions_);
  if (form == Form::Expression)
    words = expander.expand(words);
  else if (!words.empty() && words[0].name)
    words = {expander.isDefined(words[0].name)};
  if (form == Form::NotDefined)
    words.insert(words.begin(), {tok::exclaim});
  if (llvm::any_of(mentions_, [&](const Mention &seen) { return varying.contains(seen.name); }))
    nodes_ = ExpressionParser(words, varying).parse();
}

std::optional<bool> Condition::holds(const MacroValues &macros) const {
  std::optional<int64_t> value = valueOf(nodes_.size() - 1, macros);
  return value ? std::optional(*value != 0) : std::nullopt;
}

std::optional<int64_t> Condition::valueOf(size_t index, const MacroValues &macros) const {
  const Node &node = nodes_[index];
  auto operand = [&](size_t which) { return valueOf(node.operands[which], macros); };
  switch (node.kind) {
  case Node::Kind::Opaque:
    return std::nullopt;
  case Node::Kind::Number:
    return node.number;
  case Node::Kind::Defined:
    return macros.contains(std::string_view(node.macro->getName()));
  case Node::Kind::Value: {
    auto macro = macros.find(std::string_view(node.macro->getName()));
    return macro == macros.end() ? 0 : integerLiteral(macro->second);
  }
  case Node::Kind::Unary: {
    std::optional<int64_t> value = operand(0);
    return value ? apply(node.op == tok::exclaim ? tok::equalequal : node.op, 0, *value) : value;
  }
  case Node::Kind::Choice: {
    std::optional<int64_t> test = operand(0);
    return test ? operand(*test ? 1 : 2) : test;
  }
  case Node::Kind::Binary:
    break;
  }
  std::optional<int64_t> left = operand(0);
  std::optional<int64_t> right = operand(1);
  if (node.op != tok::ampamp && node.op != tok::pipepipe)
    return left && right ? apply(node.op, *left, *right) : std::nullopt;
  bool decisive = node.op == tok::pipepipe;
  if ((left && (*left != 0) == decisive) || (right && (*right != 0) == decisive))
    return decisive;
  return left && right ? std::optional<int64_t>(!decisive) : std::nullopt;
}

std::vector<Condition::Threshold> Condition::thresholds() const {
  std::vector<Threshold> found;
  for (const Node &node : nodes_) {
    prec::Level level = getBinOpPrecedence(node.op, true, true);
    if (node.kind != Node::Kind::Binary || (level != prec::Relational && level != prec::Equality))
      continue;
    for (size_t side : {0, 1}) {
      const Node &macro = nodes_[node.operands[side]];
      const Node &other = nodes_[node.operands[1 - side]];
      if (macro.kind == Node::Kind::Value && other.kind == Node::Kind::Number)
        found.push_back({macro.macro, other.number});
      if (macro.kind != Node::Kind::Binary || macro.op != tok::plus ||
          other.kind != Node::Kind::Number)
        continue;
      const Node &product = nodes_[macro.operands[0]];
      if (product.op == tok::star && nodes_[product.operands[0]].kind == Node::Kind::Value &&
          nodes_[product.operands[1]].number == 1000 && nodes_[macro.operands[1]].op == tok::star &&
          nodes_[nodes_[macro.operands[1]].operands[1]].number == 10)
        found.push_back({nodes_[product.operands[0]].macro, other.number, true});
    }
  }
  return found;
}

} // namespace cuarch::cuda
