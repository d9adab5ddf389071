/**
 * Random well-typed expressions whose results every back end must compute exactly: arithmetic is on whole numbers,
 * operators are associative, and writes to one index agree.
 *
 * A compiler may drop a failing computation that nothing uses. So only where a scope `isObserved`, meaning that every
 * scalar computed there reaches a result, may an expression fail.
 */
import { throughFloats } from "./floats.ts";
import { array, bool, code, constantSize, i32, i64, pair, product, scalar, size, sum, term, zero } from "./terms.ts";

const integers = [i32, i32, i32, i32, i64, i64, i64, ...["u8", "i16", "u32", "u64"].map(scalar)];
const deepestNest = 3;

export class Scope {
  variables = [];
  sizes = [];
  /** The sizes of the enclosing loops and parallel operations. */
  repeats = [];
  isObserved = true;

  constructor(random, fuel) {
    this.random = random;
    this.fuel = fuel;
    this.names = { count: 0 };
  }

  with(changes) {
    return Object.assign(new Scope(), this, changes);
  }

  below = (count) => this.random.nextInt(0, count - 1);
  pick = (choices) => choices[this.random.nextInt(0, choices.length - 1)];

  /** Among `[weight, choice]` pairs. */
  weighted(choices) {
    const total = choices.reduce((sum, [weight]) => sum + weight, 0);
    let left = this.below(total);
    return choices.find(([weight]) => (left -= weight) < 0)[1];
  }

  name(stem = "x") {
    return stem + this.names.count++;
  }

  bind(name, type, more = {}) {
    return this.with({ variables: [...this.variables, { name, type, ...more }] });
  }

  repeated(count) {
    return this.with({ repeats: [...this.repeats, count] });
  }

  /** For a part of this scope's expression whose every scalar is used. */
  seen(type) {
    return expression(this.with({ fuel: this.fuel - 1 - Number(this.below(4) === 0) }), type);
  }

  /** For any other part. */
  any(type) {
    return this.with({ isObserved: false }).seen(type);
  }

  /** A function of arguments of those types. */
  lambda(types, result) {
    const names = types.map(() => this.name());
    const inside = names.reduce((scope, name, at) => scope.bind(name, types[at]), this);
    return code`(\\${names.map((name, at) => `(${name}: ${types[at].text})`).join(" ")} -> ${inside.seen(result)})`;
  }

  someSize(mayCombine = true) {
    const choice = this.below(12);
    if (choice === 0 && mayCombine) return this.pick([sum, product])(this.someSize(false), this.someSize(false));
    return choice < 3 ? constantSize(this.pick([0, 1, 2, 2, 3, 3, 4, 9])) : this.pick(this.sizes);
  }

  someInteger() {
    return this.pick(integers);
  }

  /** Often that of a variable, or of its rows, so that values are used again. */
  someType(rank = 2) {
    const known = this.variables
      .flatMap(({ type }) => [type, type.row ?? type])
      .filter(({ sizes }) => sizes.length <= rank);
    return this.weighted([
      [known.length > 0 ? 8 : 0, () => this.pick(known)],
      [4, () => this.someInteger()],
      [1, () => bool],
      [1, () => pair(this.someType(0), this.someType(Math.min(rank, this.below(2))))],
      [rank > 0 ? 5 : 0, () => array(this.someSize(), this.someType(rank - 1))],
    ])();
  }

  /** A row type for an array of that length. */
  someRow(length) {
    const known = this.variables.filter(({ type }) => type.length?.text === length.text);
    return known.length > 0 && this.below(4) > 0 ? this.pick(known).type.row : this.someType(1);
  }

  /** A length for an array of those rows. */
  someLength(row) {
    const known = this.variables.filter(({ type }) => type.row?.text === row.text);
    return known.length > 0 && this.below(3) > 0 ? this.pick(known).type.length : this.someSize();
  }
}

const literal = (s, type) => {
  if (type.kind === "bool") return s.pick(["true", "false"]);
  const value = s.pick([0, 1, 1, 2, 3, 5, 7, 100, 127, ...(type.text[0] === "i" ? [-1, -3] : [])]);
  return `(${value}${type.text})`;
};

const withParts = ({ name, type }) => [
  { name, type },
  ...(type.parts ?? []).flatMap((part, at) => withParts({ name: `${name}.${at}`, type: part })),
];

/** Made of variables, the latest most often. */
function leaf(s, type) {
  const known = s.variables.flatMap(withParts);
  const recent = (choices) => choices[Math.max(...[0, 1, 2].map(() => s.below(choices.length)))];
  const exact = known.filter((variable) => variable.type.text === type.text);
  if (exact.length > 0 && s.below(4) > (type.kind === "array" ? 0 : 1)) return [recent(exact).name];
  if (type.kind === "pair") return code`(${leaf(s, type.parts[0])}, ${leaf(s, type.parts[1])})`;
  const name = s.name();
  if (type.kind === "array") {
    const alike = known.filter((variable) => variable.type.length?.text === type.length.text);
    const source = alike.length > 0 && s.below(6) > 0 ? recent(alike) : undefined;
    const row = code`(\\${name} -> ${leaf(s.bind(name, source?.type.row ?? i64), type.row)})`;
    return source ? code`(map ${row} ${source.name})` : code`(tabulate ${type.length} ${row})`;
  }
  if (s.below(10) === 0) return [literal(s, type)];
  const number = type.kind === "bool" ? i32 : type;
  const operand = () => {
    const { name, type } = recent(known.filter(({ type }) => (type.row ?? type).kind === "integer"));
    if (!type.row) return `${number.text}.${type.text} ${name}`;
    const element = s.below(2) ? `${type.row.text}.sum ${name}` : `if null ${name} then 0 else last ${name}`;
    return `${number.text}.${type.row.text} (${element})`;
  };
  const value = `(${operand()} ${s.pick(["+", "*", "^"])} ${s.below(2) ? operand() : literal(s, number)})`;
  return [type.kind === "bool" ? `(${value} % 3 == 1)` : value];
}

/** An associative operator and its neutral element. */
function operator(s, type, mustCommute) {
  if (type.kind === "array") {
    const [combine, neutral] = operator(s, type.row, mustCommute);
    return [`(map2 ${combine})`, `(replicate ${type.length.text} ${neutral})`];
  }
  if (type.kind === "pair") {
    const [a, b] = type.parts;
    if (!mustCommute && a.kind === "integer" && a.text === b.text && s.below(2)) {
      return ["(\\(p, q) (r, t) -> (p * r, q * r + t))", `(1${a.text}, 0${a.text})`];
    }
    const [[first, x], [second, y]] = type.parts.map((part) => operator(s, part, mustCommute));
    return [`(\\(p: ${type.text}) (q: ${type.text}) -> (${first} p.0 q.0, ${second} p.1 q.1))`, `(${x}, ${y})`];
  }
  if (type.kind === "bool")
    return s.pick([
      ["(&&)", "true"],
      ["(||)", "false"],
      ["(!=)", "false"],
    ]);
  const t = type.text;
  return s.weighted([
    [6, ["(+)", `0${t}`]],
    [1, ["(*)", `1${t}`]],
    [1, ["(^)", `0${t}`]],
    [1, ["(&)", `(!0${t})`]],
    [1, [`${t}.max`, `${t}.lowest`]],
    [1, [`${t}.min`, `${t}.highest`]],
    [1, ["(\\p q -> p + q + p * q)", `0${t}`]],
    [mustCommute ? 0 : 3, ["(\\p q -> if q == 0 then p else q)", `0${t}`]],
  ]);
}

/** Indices that mostly lie within the length. */
function indices(s, count, length) {
  const at = s.name("j");
  return code`(map (\\${at} -> ${at} % (${length} + 2) - 1) ${s.any(array(count, i64))})`;
}

const inside = (s, length) => code`${s.any(i64)} % ${length}`;

/** Changes the array that `name` stands for, which is consumed. */
function update(s, name, type) {
  const { length, row } = type;
  const own = (part, scope = s) => (part.sizes.length > 0 ? code`(copy ${scope.any(part)})` : [scope.any(part)]);
  const [at, count] = [s.name("j"), s.someSize()];
  const each = s.repeated(length).bind(at, i64);
  const unlessEmpty = (change, test = `${length.text} == 0`) =>
    code`(if ${test} then ${name} else ${name} with ${change})`;
  return s.weighted([
    [3, () => unlessEmpty(code`[${inside(s, length)}] = ${own(row)}`)],
    [3, () => code`(loop (${name}: *${type}) for ${at} < ${length} do ${name} with [${at}] = ${own(row, each)})`],
    [1, () => code`(${name} with [${s.pick(["::-1", ":"])}] = ${own(type)})`],
    [1, () => code`(${name} with [${length} / 2:] = (take (${length} - ${length} / 2) ${own(type)}))`],
    [
      row.row ? 3 : 0,
      () =>
        unlessEmpty(code`[:, ${inside(s, row.length)}] = ${own(array(length, row.row))}`, `${row.length.text} == 0`),
    ],
    [
      3,
      () => {
        const values = code`(map ${s.with({ isObserved: false }).repeated(count).lambda([i64], row)} ${at})`;
        const written = s.name();
        return code`(let ${at} = copy ${indices(s, count, length)} let ${written} = ${values} in scatter ${name} ${at} ${written})`;
      },
    ],
    [
      3,
      () => {
        const operands = code`(copy ${indices(s, count, length)}) (copy ${s.any(array(count, row))})`;
        return code`(reduce_by_index ${name} ${operator(s, row, true).join(" ")} ${operands})`;
      },
    ],
  ])();
}

/** Gives a statement, and the scope after it. Only the variables from `first` on may be consumed. */
function statement(given, first) {
  const s = given.with({ isObserved: false });
  const name = s.name();
  const owned = s.variables.slice(first).filter(({ isOwned }) => isOwned);
  const [parts, after] = s.weighted([
    [
      6,
      () => {
        const type = s.someType();
        const value = s.any(type);
        const isOwned = type.kind === "array" && /^\((map|scan|tabulate|replicate|rotate)/.test(value.parts[0]);
        return [code`let ${name} = ${value}`, s.bind(name, type, { isOwned })];
      },
    ],
    [
      2,
      () => {
        const type = array(s.someSize(), s.someType(1));
        return [code`let ${name} = copy ${s.any(type)}`, s.bind(name, type, { isOwned: true })];
      },
    ],
    [
      owned.length > 0 ? 8 : 0,
      () => {
        const old = s.pick(owned);
        const mayAlias = (other, at) =>
          other === old || (at > s.variables.indexOf(old) && !other.isOwned && other.type.sizes.length > 0);
        const rest = s.with({ variables: s.variables.filter((other, at) => !mayAlias(other, at)) });
        const { length, row } = old.type;
        const [view, type] = s.pick([
          [old.name, old.type],
          [old.name, old.type],
          [`reverse ${old.name}`, old.type],
          row.row ? [`transpose ${old.name}`, array(row.length, array(length, row.row))] : [old.name, old.type],
        ]);
        const change = update(rest.bind(name, type), name, type);
        return [code`let ${name} = ${view} let ${name} = ${change}`, rest.bind(name, type, { isOwned: true })];
      },
    ],
    [
      s.repeats.length === 0 ? 2 : 1,
      () => {
        const row = s.someType(1);
        const length = s.someLength(row);
        const kept = size(s.name("n"), length.most);
        const source = s.any(array(length, row));
        const value = s.pick([
          () => code`filter ${s.repeated(length).lambda([row], bool)} ${source}`,
          () => code`filter ${s.repeated(length).lambda([row], bool)} ${source}`,
          () => code`(partition ${s.repeated(length).lambda([row], bool)} ${source}).0`,
          () => code`${source}[${s.any(i64)} % (${length} + 1):${s.pick(["", ":2", ":3"])}]`,
        ])();
        const type = array(kept, row);
        return [
          code`let [${kept}] (${name}: ${type}) = ${value}`,
          s.with({ sizes: [...s.sizes, kept] }).bind(name, type),
        ];
      },
    ],
  ])();
  return [
    term(undefined, [...parts, `\n${"  ".repeat(s.repeats.length + 1)}`], s.repeats),
    after.with({ isObserved: given.isObserved }),
  ];
}

/** Statements, and then what `finish` makes of their scope. */
export function block(s, count, finish) {
  const statements = [];
  let scope = s;
  while (statements.length < count) {
    const [made, after] = statement(scope, s.variables.length);
    statements.push(made);
    scope = after;
  }
  return code`(${statements}let () = () in ${finish(scope)})`;
}

/** Each element comes from a table of its own. Its size, and what indexes it, decide where a thread keeps it. */
function throughTables(s, { length, row }) {
  const [own, table, at, count] = [s.name("j"), s.name(), s.name("j"), s.pick([17, 66, 130, 400])];
  const value = s.repeated(length).repeated(constantSize(5)).bind(own, i64).bind(at, i64).any(row);
  const [place, last] = s.below(2) ? [`(${own} + ${at}) % ${count}`, `${own} % ${count}`] : [`${at} * 3 + 1`, "13"];
  const step = code`${table} with [${place}] = ${table}[${at} * 2] + ${value}`;
  const filled = code`loop ${table} = replicate ${count} (${row}.i64 ${own}) for ${at} < 5 do ${step}`;
  return code`(#[sequential_inner] tabulate ${length} (\\${own} -> (${filled})[${last}]))`;
}

function forEveryType(s, type) {
  const mayNest = Number(s.repeats.length + type.sizes.length < deepestNest);
  const rows = () => array(s.someLength(type), type);
  return [
    [3, () => code`(if ${s.any(bool)} then ${s.seen(type)} else ${s.seen(type)})`],
    [3, () => block(s, 1 + s.below(3), (scope) => scope.seen(type))],
    [type.row?.kind === "integer" ? 3 : 0, () => throughTables(s, type)],
    [
      6 * mayNest,
      () => {
        const mustCommute = s.below(4) === 0;
        const [combine, neutral] = operator(s, type, mustCommute);
        const operand = combine === "(+)" ? s.seen(rows()) : s.any(rows());
        return code`(${mustCommute ? "reduce_comm" : "reduce"} ${combine} ${neutral} ${operand})`;
      },
    ],
    [
      4 * mayNest,
      () => {
        const source = rows();
        if (s.isObserved && type.sizes.length === 0 && s.below(2)) {
          return code`(${s.any(source)}[${s.any(i64)} % (${source.length} + ${s.pick([1, 1, 2])}) - ${s.pick([0, 0, 1])}])`;
        }
        return code`(if ${source.length} == 0 then ${zero(type)} else ${s.any(source)}[${inside(s, source.length)}])`;
      },
    ],
    [
      3,
      () => {
        const [state, at] = [s.name(), s.name("j")];
        const count = mayNest && s.below(2) ? s.someSize() : constantSize(s.below(4));
        const body = (row = i64) => s.repeated(count).bind(at, row).bind(state, type).any(type);
        const row = s.someRow(count);
        return s.pick([
          () => code`(loop (${state}: ${type}) = ${s.any(type)} for ${at} < (${count} : i64) do ${body()})`,
          () =>
            code`(loop (${state}: ${type}) = ${s.any(type)} for ${at} in ${s.any(array(count, row))} do ${body(row)})`,
          () =>
            code`(loop (${at}: i64, ${state}: ${type}) = (${s.any(i64)} % (${count} + 1), ${s.any(type)}) while ${at} > 0 do (${at} / 2, ${body()})).1`,
        ])();
      },
    ],
    [1, () => code`(${s.any(pair(type, s.someType(1)))}.0)`],
    [
      1,
      () => {
        const step = s.with({ isObserved: false }).repeated(constantSize(2)).lambda([type], type);
        return code`(let twice 't (g: t -> t) = {go = \\(y: t) -> g (g y)} in (twice ${step}).go ${s.any(type)})`;
      },
    ],
    [
      1,
      () => {
        const [payload, name] = [s.someType(1), s.name()];
        const value = code`(if ${s.any(bool)} then #some ${s.any(payload)} else #none) : #some (${payload}) | #none`;
        return code`(match (${value}) case #some ${name} -> ${s.bind(name, payload).seen(type)} case #none -> ${s.seen(type)})`;
      },
    ],
  ];
}

/** An element or a slice's sum, at indices of the kinds for which a compiler tries to drop the check. */
function uncertainRead(s, type, { name, type: { length, row } }) {
  const counters = s.variables.filter((variable) => variable.type.text === "i64").slice(-3);
  function index() {
    const [i, j] = [s.pick(counters).name, s.pick(counters).name];
    const n = length.text;
    return s.pick([
      i,
      i,
      `${i} + 1`,
      `${i} - 1`,
      `${n} - ${i}`,
      `${n} - 1 - ${i}`,
      `${i} / 2`,
      `i64.min ${i} (${n} - 1)`,
      `${i} % (${j} | 1)`,
      "0",
    ]);
  }
  const read = s.below(4) ? `${name}[${index()}]` : `${row.text}.sum ${name}[${index()}:${s.pick([index(), ""])}]`;
  return code`(${s.seen(type)} + ${type}.${row} (${read}))`;
}

function forIntegers(s, type) {
  const other = s.someInteger();
  const vectors = s.variables.filter((variable) => variable.type.row?.kind === "integer");
  return [
    [s.isObserved && vectors.length > 0 ? 6 : 0, () => uncertainRead(s, type, s.pick(vectors))],
    [8, () => code`(${s.seen(type)} ${s.pick(["+", "+", "-", "^"])} ${s.seen(type)})`],
    [
      4,
      () =>
        code`(${s.any(type)} ${s.pick(["*", "*", "&", "|", `\`${type.text}.min\``, `\`${type.text}.max\``])} ${s.any(type)})`,
    ],
    [
      1,
      () =>
        code`(${s.any(type)} ${s.pick(["/", "%", "//", "%%"])} ${s.below(2) ? s.pick([2, 3, 8]) : code`(${s.any(type)} | 1)`})`,
    ],
    [1, () => code`(${s.any(type)} ${s.pick(["<<", ">>"])} (${s.any(type)} & 7))`],
    [2, () => code`(${type}.${other} ${s.any(other)})`],
    [1, () => code`(${type}.bool ${s.any(bool)})`],
    [Number(s.isObserved && s.below(3) === 0), () => code`(${s.any(type)} / (${s.any(type)} & 63))`],
  ];
}

function forBools(s) {
  const [number, compared] = [s.someInteger(), s.someType(1)];
  return [
    [12, () => code`(${s.any(number)} ${s.pick(["<", "<=", ">", ">="])} ${s.any(number)})`],
    [6, () => code`(${s.any(number)} & ${s.pick([1, 3])} ${s.pick(["==", "!="])} 0)`],
    [2, () => code`(${s.any(compared)} == ${s.any(compared)})`],
    [4, () => code`(${s.any(bool)} ${s.pick(["&&", "||"])} !${s.any(bool)})`],
  ];
}

function forPairs(s, { parts: [a, b] }) {
  const unzips = a.kind === "array" && a.length.text === b.length?.text;
  return [
    [16, () => code`(${s.seen(a)}, ${s.seen(b)})`],
    [unzips ? 16 : 0, () => code`(unzip ${s.seen(array(a.length, pair(a.row, b.row)))})`],
  ];
}

/** Each row of one matrix against each of another, as in a matrix product. */
function contraction(s, { length, row }) {
  const [inner, element] = [s.pick(s.sizes), row.row];
  const [left, right, a, b] = [s.name(), s.name(), s.someInteger(), s.someInteger()];
  const products = s.with({
    fuel: 2,
    isObserved: false,
    variables: s.variables.filter(({ type }) => type.sizes.length === 0),
  });
  const combine = products.repeated(length).repeated(row.length).repeated(inner).lambda([a, b], element);
  const total = code`reduce ${operator(s, element, false).join(" ")} (map2 ${combine} ${left} ${right})`;
  const [rows, columns] = [s.name(), s.name()];
  const operands = code`(${s.any(array(length, array(inner, a)))}, ${s.any(array(row.length, array(inner, b)))})`;
  return code`(let (${rows}, ${columns}) = ${operands} in map (\\${left} -> map (\\${right} -> ${total}) ${columns}) ${rows})`;
}

/** Each element from a few of its neighbours, with the edges clamped, wrapped or tested, perhaps in 32 bits. */
function stencil(s, type) {
  const sizes = type.sizes.map(({ text }) => text);
  const [name, ...at] = [s.name(), ...sizes.map(() => s.name("j"))];
  const element = (type.row.row ?? type.row).text;
  const width = s.pick(["i64", "i64", "i32"]);
  const [places, ends] = [at, sizes].map((texts) => texts.map((text) => `${width}.i64 ${text}`));
  const neighbour = () => {
    const moved = places.map((place) => `(${place} + (${s.pick([-2, -1, -1, 0, 0, 1, 1, 3])}))`);
    const read = (change) => `${name}[${moved.map(change).join(", ")}]`;
    return s.pick([
      read((index, d) => `${width}.max 0 (${width}.min (${ends[d]} - 1) ${index})`),
      read((index, d) => `${index} % ${ends[d]}`),
      `(if ${moved.map((index, d) => `${index} >= 0 && ${index} < ${ends[d]}`).join(" && ")} then ${read((index) => index)} else 1)`,
    ]);
  };
  const total = Array.from({ length: 2 + s.below(3) }, neighbour).join(s.pick([" + 3 * ", " ^ ", " - "]));
  const tabulated = `${sizes.length === 1 ? "tabulate" : "tabulate_2d"} ${sizes.join(" ")}`;
  return code`(let ${name} = opaque ${s.any(type)} in ${tabulated} (\\${at.join(" ")} -> (${total}) : ${element}))`;
}

/** A loop that scatters two halves into a spare array, and then has the two arrays trade places. */
function doubleBuffered(s, type) {
  const [from, to, step, at] = [s.name(), s.name(), s.name("j"), s.name("j")];
  const { length, row } = type;
  const places = (first) =>
    `tabulate (${length.text} / 2) (\\${at} -> (2 * ${at} + ${first} + ${step}) % ${length.text})`;
  const values = (sign) =>
    `tabulate (${length.text} / 2) (\\${at} -> ${from}[${at}] ${sign} ${from}[${length.text} - 1 - ${at}] : ${row.text})`;
  const next = `scatter ${to} (${places(0)} ++ ${places(1)}) (${values("+")} ++ ${values("-")})`;
  const initial = code`(copy ${s.any(type)}, copy ${s.any(type)})`;
  return code`(loop (${from}: *${type}, ${to}: *${type}) = ${initial} for ${step} < ${s.below(4)}i64 do (${next}, ${from})).0`;
}

function forArrays(s, type) {
  const { length, row } = type;
  const each = s.repeated(length);
  const [a, b, other] = [s.someRow(length), s.someRow(length), s.someSize(false)];
  const when = (holds, weight) => (holds ? weight : 0);
  const mayGrow = s.repeats.length + type.sizes.length < deepestNest;
  return [
    [14, () => code`(map ${each.lambda([a], row)} ${s.any(array(length, a))})`],
    [6, () => code`(map2 ${each.lambda([a, b], row)} ${s.any(array(length, a))} ${s.any(array(length, b))})`],
    [6, () => code`(tabulate ${length} ${each.lambda([i64], row)})`],
    [1, () => code`(replicate ${length} ${s.any(row)})`],
    [
      7,
      () => code`(${s.pick(["scan", "scan", "scan", "exscan"])} ${operator(s, row, false).join(" ")} ${s.any(type)})`,
    ],
    [2, () => code`(reverse ${s.seen(type)})`],
    [2, () => code`(rotate ${s.below(2) ? s.pick(["1", "(-1)"]) : s.any(i64)} ${s.seen(type)})`],
    [
      10,
      () => {
        const name = s.name();
        return code`(let ${name} = copy ${s.any(type)} in ${update(s.bind(name, type), name, type)})`;
      },
    ],
    [1, () => code`(take ${length} ${s.any(array(sum(length, other), row))})`],
    [1, () => code`(${s.any(array(sum(other, length), row))}[${other}:] :> ${type})`],
    [1, () => code`(${s.any(array(product(length, constantSize(2)), row))}[::${s.pick([2, -2])}] :> ${type})`],
    [
      1,
      () => {
        const [yes, no] = [s.name(), s.name()];
        const parts = code`partition ${each.with({ isObserved: false }).lambda([row], bool)} ${s.any(type)}`;
        return code`(let (${yes}, ${no}) = ${parts} in ${no} ++ ${yes} :> ${type})`;
      },
    ],
    [when(mayGrow, 1), () => code`(${s.any(array(length, array(constantSize(3), row)))}[:, ${s.below(3)}])`],
    [when(row.row?.sizes.length === 0 && s.repeats.length < 2, 10), () => contraction(s, type)],
    [when((row.row ?? row).kind === "integer", 6), () => stencil(s, type)],
    [when(row.kind === "integer", 2), () => doubleBuffered(s, type)],
    [when(row.kind === "integer", 9), () => throughFloats(s, type)],
    [when(row.text === "i64", 3), () => code`(iota ${length})`],
    [
      when(row.parts, 6),
      () => code`(zip ${s.seen(array(length, row.parts[0]))} ${s.seen(array(length, row.parts[1]))})`,
    ],
    [when(row.row, 8), () => code`(transpose ${s.seen(array(row.length, array(length, row.row)))})`],
    [when(row.row, 3), () => code`(unflatten ${s.seen(array(product(length, row.length), row.row))})`],
    [
      when(length.factors, 30),
      () => code`(flatten ${s.seen(array(length.factors[0], array(length.factors[1], row)))})`,
    ],
    [
      when(length.addends, 30),
      () => code`(${s.seen(array(length.addends[0], row))} ++ ${s.seen(array(length.addends[1], row))})`,
    ],
    [
      when(length.count > 0 && length.count < 4, 8),
      () =>
        code`([${Array.from({ length: length.count }, () => [s.seen(row), ", "])
          .flat()
          .slice(0, -1)}])`,
    ],
  ];
}

const forKind = { integer: forIntegers, bool: forBools, pair: forPairs, array: forArrays };

export function expression(s, type) {
  const isLeaf = s.fuel <= 0 || s.repeats.length + type.sizes.length > deepestNest + 1 || s.below(8) === 0;
  const parts = isLeaf ? leaf(s, type) : s.weighted([...forEveryType(s, type), ...forKind[type.kind](s, type)])();
  return term(type, parts, s.repeats);
}
