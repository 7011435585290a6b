// Works out sizes and costs from their formulas, at the sizes that are typed in. Nothing is run as code.

const data = JSON.parse(document.getElementById("data").textContent);
data.dims.sort((a, b) => (a.input ?? Infinity) - (b.input ?? Infinity) || a.axis - b.axis);

const roundToEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const onBits = (operate) => (a, b) => (Number.isInteger(a + b) ? Number(operate(BigInt(a), BigInt(b))) : NaN);
const FUNCTIONS = new Map(Object.entries({
  min: Math.min, max: Math.max, abs: Math.abs, float: Number, int: Math.trunc, trunc: Math.trunc, floor: Math.floor,
  ceil: Math.ceil, round: roundToEven, sqrt: Math.sqrt,
  bitand: onBits((a, b) => a & b), bitor: onBits((a, b) => a | b), bitxor: onBits((a, b) => a ^ b),
  piecewise: (...pairs) => pairs.map(([value, test]) => (Number.isNaN(test) ? [NaN, 1] : [value, test])).find(([, test]) => test)?.[0],
}));
const comparing = (test) => [4, (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : Number(test(a, b)))];
// Python's, with their precedence.
const OPERATORS = new Map(Object.entries({
  or: [1, (a, b) => a || b || a + b], and: [2, (a, b) => (a === 0 || b === 0 ? 0 : a * b)],
  "==": comparing((a, b) => a === b), "!=": comparing((a, b) => a !== b), "<": comparing((a, b) => a < b),
  "<=": comparing((a, b) => a <= b), ">": comparing((a, b) => a > b), ">=": comparing((a, b) => a >= b),
  "|": [5, FUNCTIONS.get("bitor")], "^": [5, FUNCTIONS.get("bitxor")], "&": [5, FUNCTIONS.get("bitand")],
  "+": [6, (a, b) => a + b], "-": [6, (a, b) => a - b], "*": [7, (a, b) => a * b], "/": [7, (a, b) => a / b],
  "//": [7, (a, b) => Math.floor(a / b)], "%": [7, (a, b) => a - b * Math.floor(a / b)], "**": [9, (a, b) => a ** b],
}));
const NAME = /[\p{L}_][\p{L}\p{N}_.]*/gu;
const TOKEN = new RegExp(String.raw`${NAME.source}|\d[\d.]*(?:e[-+]?\d+)?|\*\*|//|[=!<>]=|\S`, "gu");

// NaN where a name has no size.
function evaluate(text, sizes) {
  const tokens = text.match(TOKEN) ?? [];
  let at = 0;
  const accept = (token) => tokens[at] === token && ++at;
  const readList = () => {
    const items = [];
    do items.push(readChoice());
    while (accept(","));
    accept(")");
    return items;
  };
  const readOperand = () => {
    const token = tokens[at++] ?? "";
    if (token === "-") return -readInfix(8);
    if (token === "not") return 1 - Math.sign(Math.abs(readInfix(3)));
    if (token === "(") return ((items) => (items.length > 1 ? items : items[0]))(readList());
    if (accept("(")) return (FUNCTIONS.get(token.replace("math.", "").toLowerCase()) ?? (() => NaN))(...readList());
    return sizes.get(token) ?? (token === "True" ? 1 : token === "False" ? 0 : /^\d/.test(token) ? Number(token) : NaN);
  };
  const readInfix = (loosest) => {
    let value = readOperand();
    while (OPERATORS.get(tokens[at])?.[0] >= loosest) {
      const [level, operate] = OPERATORS.get(tokens[at++]);
      value = operate(value, readInfix(level + 1));
    }
    return value;
  };
  const readChoice = () => {
    const value = readInfix(1);
    if (!accept("if")) return value;
    const test = readInfix(1);
    accept("else");
    const otherwise = readChoice();
    return Number.isNaN(test) ? NaN : test ? value : otherwise;
  };
  return readChoice();
}

// Shapes take only the sizes that were typed. Costs must be numbers, so they take examples for the rest.
const sizes = { typed: new Map(), sample: new Map(), types: new Map(), amounts: new Map() };

function setSizes(typed) {
  const examples = data.dims.filter((dim) => dim.example !== undefined).map((dim) => [dim.name, dim.example]);
  Object.assign(sizes, { typed: new Map(typed), sample: new Map([...examples, ...typed]) });
  for (const known of [sizes.typed, sizes.sample]) {
    for (const [name, value] of data.sizes) known.set(name, evaluate(value, known));
  }
  sizes.anyTyped = typed.size > 0;
  sizes.types.clear();
  sizes.amounts.clear();
}

function splitAtCommas(text) {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += (character === "(") - (character === ")");
    if (character === "," && !depth) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim());
}

function sizeText(text) {
  const value = evaluate(text, sizes.typed);
  if (Number.isFinite(value)) return String(value);
  return text.replace(NAME, (name) => (Number.isFinite(sizes.typed.get(name)) ? sizes.typed.get(name) : name));
}

function typeText(type) {
  if (!type || !sizes.anyTyped) return type ?? "";
  if (!sizes.types.has(type)) {
    const number = /^Sym\((.*)\)$/.exec(type);
    const shapes = () => type.replace(/\[([^\]]+)\]/g, (_, list) => `[${splitAtCommas(list).map(sizeText).join(", ")}]`);
    sizes.types.set(type, number ? `Sym(${sizeText(number[1])})` : shapes());
  }
  return sizes.types.get(type);
}

function amountOf(formula) {
  if (formula === undefined) return 0;
  if (!sizes.amounts.has(formula)) sizes.amounts.set(formula, evaluate(formula, sizes.sample));
  return sizes.amounts.get(formula);
}

function inUnits(amount, step, units) {
  if (!Number.isFinite(amount)) return "known only at run time";
  const power = Math.min(Math.max(Math.floor(Math.log(amount) / Math.log(step)), 0), units.length - 1);
  return `${(amount / step ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

const flopsText = (flops) => inUnits(flops, 1000, ["flops", "kflops", "Mflops", "Gflops", "Tflops", "Pflops"]);
const bytesText = (bytes) => inUnits(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);

// The first range or guard that the typed sizes break.
function sizeProblem() {
  for (const { name, at, min, max, range } of data.dims) {
    const size = sizes.typed.get(name);
    if (size < min || size > max) return `${at ?? name} must be ${range}`;
  }
  const broken = data.guards.find((guard) => evaluate(guard, sizes.typed) === 0);
  return broken ? `these sizes break the guard ${broken}` : "";
}
