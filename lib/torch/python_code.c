#include "torch/python_code.h"

#include "base/characters.h"
#include "registry/dialects.h"
#include "registry/target.h"

enum { EXCERPT_BYTES = 160 };

#define DIGITS "0123456789"

/* The functions in sizes: sympy's own, those of PyTorch's that its loader knows from 2.6, and others. */
static const char sympy_functions[] =
    "Symbol Integer Rational Float Add Mul Pow Mod Max Min Abs floor ceiling sqrt sign exp log "
    "Eq Ne Lt Le Gt Ge Equality Unequality LessThan GreaterThan StrictLessThan StrictGreaterThan "
    "And Or Not Xor ITE Piecewise ExprCondPair ";
static const char torch_functions[] =
    "FloorDiv CleanDiv CeilDiv PythonMod ModularIndexing Where CeilToInt FloorToInt TruncToInt RoundToInt "
    "TruncToFloat RoundDecimal ToFloat IntTrueDiv FloatTrueDiv PowByNatural FloatPow LShift RShift Identity "
    "IsNonOverlappingAndDenseIndicator ";
static const char unloadable_functions[] = "Trunc Round TrueDiv ";

static const char guard_functions[] =
    "max min abs round int float bool len list pow dict.keys ___dict_keys_getitem "
    "IsNonOverlappingAndDenseIndicator cast_symbool_to_symint_guardless ";

static const char guard_constants[] = "True False None inf nan math.inf math.nan math.pi math.e ";

static const char guard_methods[] = "size stride storage_offset numel dim item keys ";

/* Words that start something other than an expression over numbers. */
static const char other_keywords[] = "lambda for async await yield import from ";

static size_t name_length(const char *at) { return fxp_is_digit(*at) ? 0 : strspn(at, FXP_NAME_CHARACTERS); }

static const char *past_spaces(const char *at) { return at + strspn(at, " "); }

/* number = digits ("." digits?)? (("e" | "E") ("+" | "-")? digits)? */
static const char *past_number(const char *at) {
    at += strspn(at, DIGITS);
    if (*at == '.') at += 1 + strspn(at + 1, DIGITS);
    if (*at != 'e' && *at != 'E') return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    return fxp_is_digit(*exponent) ? exponent + strspn(exponent, DIGITS) : at;
}

/* Passes an operand that starts with a name, up to but not into the arguments of a call. NULL refuses it. */
typedef const char *operand_scanner(const char *at);

/* The length of an operator, or 0. A lone "=" would pass a keyword, and a leading "*" unpack arguments. */
static size_t operator_length(const char *at, bool after_value) {
    if (*at == '*') return after_value ? 1 + (at[1] == '*') : 0;
    if (strchr("<>=!", *at) && at[1] == '=') return 2;
    return strchr("+-/%<>&|^~", *at) ? 1 : 0;
}

/* expression = (operand | number | operator | "," | "(" | ")")*, where brackets match and only a name that
 * the scanner has let through is called. */
static bool is_plain(const char *at, operand_scanner *past_operand) {
    size_t depth = 0;
    bool after_value = false;
    while (*(at = past_spaces(at))) {
        size_t length = name_length(at);
        if (length && fxp_is_listed(at, length, "and or not if else is in ")) {
            at += length;
            after_value = false;
        } else if (length) {
            if (fxp_is_listed(at, length, other_keywords) || !(at = past_operand(at))) return false;
            at = past_spaces(at);
            after_value = *at != '(';
        } else if (fxp_is_digit(*at)) {
            at = past_number(at);
            after_value = true;
        } else if (*at == '(' || *at == ')') {
            if (*at == '(' ? after_value : !depth) return false;
            depth = *at == '(' ? depth + 1 : depth - 1;
            after_value = *at++ == ')';
        } else {
            length = *at == ',' && depth ? 1 : operator_length(at, after_value);
            if (!length) return false;
            at += length;
            after_value = false;
        }
    }
    return !depth;
}

/* keywords = ("," name "=" (name | digits))* ")" */
static const char *past_keywords(const char *at) {
    while (*(at = past_spaces(at)) == ',') {
        at = past_spaces(at + 1);
        at += name_length(at);
        if (*at++ != '=') return NULL;
        at += strspn(at, FXP_NAME_CHARACTERS);
    }
    return *at == ')' && *past_spaces(at + 1) != '(' ? at + 1 : NULL;
}

unsigned fxp_size_function_releases(const char *name, size_t length) {
    if (fxp_is_listed(name, length, sympy_functions)) return FXP_ALL_RELEASES;
    return fxp_is_listed(name, length, torch_functions) ? FXP_HAS_SIZE_FUNCTIONS : 0;
}

/* operand = name | function | ("Symbol" | "Float") "(" string keywords
 * Every other sympy function evaluates a string that it is given. */
static const char *past_size_operand(const char *at) {
    size_t length = name_length(at);
    const char *next = past_spaces(at + length);
    if (*next != '(') return fxp_starts_with(at, "__") ? NULL : next;
    const char *string = past_spaces(next + 1);
    if ((*string == '\'' || *string == '"') && fxp_is_listed(at, length, "Symbol Float ")) {
        const char *close =
            string + 1 + strspn(string + 1, *at == 'S' ? FXP_NAME_CHARACTERS : DIGITS ".+-einfa");
        return *close == *string ? past_keywords(close + 1) : NULL;
    }
    bool known = fxp_size_function_releases(at, length) || fxp_is_listed(at, length, unloadable_functions) ||
                 fxp_starts_with(at, "OpaqueUnaryFn_") || fxp_starts_with(at, "BitwiseFn_");
    return known ? next : NULL;
}

bool fxp_is_plain_size(const char *text) { return is_plain(text, past_size_operand); }

/* subscript = "[" ("-"? digits | string) "]"
 * PyTorch repeats the guard inside a string of its own, which a quote in a key would end. */
static const char *past_subscript(const char *at) {
    char quote = *++at;
    if (quote == '\'' || quote == '"') {
        at += 1 + strcspn(at + 1, "'\"\\\n\r");
        if (*at++ != quote) return NULL;
    } else {
        at += strspn(at, "-" DIGITS);
    }
    return *at == ']' ? at + 1 : NULL;
}

/* input = "L" (subscript | "." name | "." method "(" digits? ")")* */
static const char *past_input(const char *at) {
    for (at++; at && (*at == '[' || *at == '.');) {
        if (*at == '[') {
            at = past_subscript(at);
            continue;
        }
        const char *name = at + 1;
        size_t length = name_length(name);
        if (!length || fxp_starts_with(name, "__")) return NULL;
        at = name + length;
        if (*at != '(') continue;
        at += 1 + strspn(at + 1, "-" DIGITS);
        if (*at++ != ')' || !fxp_is_listed(name, length, guard_methods)) return NULL;
    }
    return at && *past_spaces(at) != '(' ? at : NULL;
}

/* The length of "math.NAME" or of one of torch's functions on sizes; else 0. */
static size_t size_function_length(const char *at) {
    static const char prefixes[][12] = {"math.", "torch.sym_", "torch._sym_"};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++) {
        if (!fxp_starts_with(at, prefixes[i])) continue;
        size_t length = strlen(prefixes[i]);
        return at[length] == '_' ? 0 : length + name_length(at + length);
    }
    return 0;
}

/* operand = input | function | constant. A function is only ever called, and never a value. */
static const char *past_guard_operand(const char *at) {
    if (at[0] == 'L' && at[1] == '[') return past_input(at);
    if (fxp_starts_with(at, "___as_tensor(L[")) { /* how a float input is read */
        at = past_input(at + strlen("___as_tensor("));
        return at && fxp_starts_with(at, ").item()") && *past_spaces(at + strlen(").item()")) != '('
                   ? at + strlen(").item()")
                   : NULL;
    }
    size_t length = size_function_length(at);
    if (length && *past_spaces(at + length) == '(') return at + length;
    length = strspn(at, FXP_NAME_CHARACTERS ".");
    bool is_called = *past_spaces(at + length) == '(';
    return fxp_is_listed(at, length, is_called ? guard_functions : guard_constants) ? at + length : NULL;
}

bool fxp_is_plain_guard(const char *code) { return is_plain(code, past_guard_operand); }

bool fxp_is_identifier(const char *text) { return *text && !*fxp_name_end(text, text + strlen(text)); }

bool fxp_can_act_as_code(const char *text) { return strpbrk(text, "([{\n\r"); }

/* Functions that are no operators, and that PyTorch's own verifier lets a graph call. */
static const char exported_functions[] =
    "torch.autograd.grad_mode.set_grad_enabled torch._C._set_grad_enabled "
    "torch.amp.autocast_mode._enter_autocast torch.amp.autocast_mode._exit_autocast "
    "torch.fx.experimental.symbolic_shapes.cast_symbool_to_symint_guardless ";

/* Whether the text is `count` names with dots between, of which only the one at `exempt` may be special. */
static bool is_dotted(const char *at, int count, int exempt) {
    for (int i = 0; i < count; i++) {
        size_t length = name_length(at);
        if (!length || (i != exempt && fxp_starts_with(at, "__"))) return false;
        at += length;
        if (*at++ != (i + 1 < count ? '.' : '\0')) return false;
    }
    return true;
}

static const char *operator_danger(const char *name) {
    static const struct {
        char prefix[48], danger[56];
    } known[] = {
        {"aten.from_file.", "reads or creates a file when the model runs"},
        {"aten.save.", "writes a file when the model runs"},
        {"debugprims.load_tensor.", "unpickles a file when the model runs"},
        {"prim.PythonOp.", "calls Python code when the model runs"},
        {"higher_order.aoti_call_delegate", "loads compiled code when the model runs"},
    };
    for (size_t i = 0; i < FXP_COUNT(known); i++)
        if (fxp_starts_with(name, known[i].prefix)) return known[i].danger;
    return NULL;
}

const char *fxp_higher_order_name(const char *target) {
    static const char folder[] = "torch._higher_order_ops.";
    if (!fxp_starts_with(target, folder) || !is_dotted(target + strlen(folder), 2, -1)) return NULL;
    const char *name = strrchr(target, '.') + 1;
    return fxp_releases_listing(FXP_LISTED_HIGHER_ORDER, name) ? name : NULL;
}

const char *fxp_target_danger(fxp_program *program, const char *target) {
    static const char wrappers[][36] = {"torch.ops.higher_order.", "torch._functorch.predispatch."};
    if (fxp_is_dialect_target(target)) /* it is as safe as the operator behind it */
        target = fxp_format(program->ctx, "torch.ops.%s", fxp_without_dialect(program, target));
    if (fxp_higher_order_name(target))
        return operator_danger(fxp_format(program->ctx, "higher_order.%s", fxp_higher_order_name(target)));
    const char *name = fxp_starts_with(target, "torch.ops.") ? target + strlen("torch.ops.") : "";
    if (operator_danger(name)) return operator_danger(name);
    if (fxp_find_op(program, fxp_canonical_target(program, target, strlen(target)))) return NULL;
    if (is_dotted(name, 3, 1) &&
        !fxp_is_listed(name, name_length(name), "load_library import_module loaded_libraries "))
        return NULL;
    for (size_t i = 0; i < FXP_COUNT(wrappers); i++)
        if (fxp_starts_with(target, wrappers[i]) && is_dotted(target + strlen(wrappers[i]), 1, -1))
            return NULL;
    bool harmless = target[0] == '#' || (*target && size_function_length(target) == strlen(target)) ||
                    fxp_is_listed(target, strlen(target), exported_functions);
    return harmless ? NULL : "is not an operator";
}

const char *fxp_code_excerpt(fxp_context *ctx, const char *text) {
    size_t length = fxp_valid_utf8_length(text, strnlen(text, EXCERPT_BYTES));
    fxp_buffer out = {.ctx = ctx};
    fxp_put_quoted(&out, fxp_format(ctx, "%.*s%s", (int)length, text, text[length] ? "..." : ""));
    return fxp_buffer_text(&out);
}
