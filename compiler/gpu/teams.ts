/** How many threads share one iteration of a nest, and how many such teams share a block. */
import { type Atom, i64, type Schedule } from "../core/ir.ts";
import type { Host } from "./host.ts";
import { cudaWarp } from "./resources.ts";

/** With iterations to spare, a thread gets this many elements of each sweep. */
const elementsEach = 8;
/** Fewer neighbouring threads than this would waste part of each memory transaction. */
const leastCoalesced = 8;
/** A compute unit is busy with this many threads, and has about so many bytes of shared memory for each. */
const busyThreads = 1024;
const bytesEach = 256;
const packedThreads = 128;

export const wholeBlocks = (host: Host): Schedule => ({ kind: "blocks", threads: host.blockThreads, teams: i64(1) });

/** For `count` iterations that sweep over `width` elements and need `bytes` of shared memory. */
export function teamsFor(host: Host, count: Atom, width: Atom, bytes: Atom): Schedule {
  const { b } = host;
  host.remark("a team of threads for each iteration, from part of a warp to a block");
  const spare = b.primitive("max", i64(leastCoalesced), share(host, host.perUnit(busyThreads), count));
  const wanted = [
    share(host, width, host.size("elements_each", elementsEach, [1, 2, 4, 8, 16, 32])),
    share(host, bytes, i64(bytesEach)),
  ].reduce((most, each) => b.primitive("max", most, each), b.primitive("min", width, spare));
  return packed(host, count, b.add(wanted, share(host, wanted, i64(3))), bytes);
}

/** For iterations that all read the same elements. The more of them a block holds, the more the cache serves. */
export function narrowTeams(host: Host, count: Atom, width: Atom, bytes: Atom): Schedule {
  const { b } = host;
  host.remark("teams are narrow, as all iterations read the same elements");
  const enough = b.primitive("max", i64(leastCoalesced), share(host, host.perUnit(4 * busyThreads), count));
  return teamsFor(host, count, b.primitive("min", width, b.multiply(enough, i64(elementsEach))), bytes);
}

/** For iterations that spend most of their time in one thread. The others only help to move their rows. */
export function smallTeams(host: Host, count: Atom, bytes: Atom): Schedule {
  const wanted = host.b.primitive("min", share(host, host.perUnit(busyThreads / 4), count), i64(cudaWarp));
  return packed(host, count, wanted, bytes);
}

function packed(host: Host, count: Atom, wanted: Atom, bytes: Atom): Schedule {
  const { b, hasWarps } = host;
  const least = b.primitive("select", hasWarps, i64(2), i64(cudaWarp));
  const threads = b.name(
    powerOfTwo(host, b.primitive("min", b.primitive("max", wanted, least), host.blockThreads)),
    "team",
  );
  const most = [
    share(host, b.primitive("min", i64(packedThreads), host.blockThreads), threads),
    share(host, b.limit("shared_bytes"), bytes),
    share(host, count, host.perUnit(1)),
  ].reduce((fewest, each) => b.primitive("min", fewest, each));
  const isPacked = b.all(hasWarps, host.atLeast(i64(cudaWarp), threads), host.atLeast(most, 2));
  const teams = b.name(b.primitive("select", isPacked, powerOfTwo(host, most), i64(1)), "teams");
  return { kind: "blocks", threads, teams };
}

const share = ({ b }: Host, total: Atom, parts: Atom) => b.primitive("quot", total, parts);

/** The greatest that is at most a positive number. */
const powerOfTwo = ({ b }: Host, most: Atom) =>
  b.primitive("shl", i64(1), b.subtract(i64(63), b.convert("i64", b.primitive("clz", most))));
