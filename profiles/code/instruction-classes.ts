/** Sorts the instructions of each instruction set into a few classes, by the first pattern that matches. */

export type InstructionSet = "ptx" | "sass" | "amd" | "x86";

const [global, shared, stack, atomic] = ["global memory", "shared memory", "stack and spills", "atomic"];
const [float, double, special, matrix] = ["f32 and f16", "f64", "special function", "matrix"];
const [integer, move, control, together] = ["integer and logic", "move and convert", "control", "barrier and shuffle"];

/** Each is tried on an instruction from its opcode on. Any other is `integer`. */
const patterns: Readonly<Record<InstructionSet, readonly (readonly [string, RegExp])[]>> = {
  ptx: [
    [atomic, /^(atom|red)\./],
    [together, /^(bar|barrier|mbarrier|membar|fence|shfl|vote|match|redux|activemask)\b/],
    [matrix, /^(mma|wmma|wgmma|tcgen05)\./],
    [move, /^(mov|cvta?|selp|prmt|(ld|st)\S*\.(param|const))\b/],
    [shared, /^((ld|st)\S*\.shared|ldmatrix|stmatrix)\b/],
    [stack, /^(ld|st)\S*\.local\b/],
    [global, /^(ldu?|st|cp|tex|suld|sust|prefetch)\./],
    [control, /^(bra|brx|call|ret|exit|trap|nanosleep)\b/],
    [special, /^(sin|cos|lg2|ex2|rsqrt|sqrt|rcp|tanh)\./],
    [double, /^\S*\.f64\b/],
    [float, /^\S*\.(f32|b?f16(x2)?)\b/],
  ],
  sass: [
    [together, /^(BAR|MEMBAR|FENCE|SHFL|VOTEU?|MATCH|REDUX|WARPSYNC|ERRBAR|CGAERRBAR|DEPBAR|CCTL|SYNCS)\b/],
    [atomic, /^(ATOM[GS]?|REDG?)\b/],
    [matrix, /^[HIDBQ]G?MMA\b/],
    [shared, /^(LDSM?|STSM?)\b/],
    [stack, /^(LDL|STL)\b/],
    [global, /^(LDG?|STG?|LDGSTS|UTMA\w+|UBLKCP|TEX|TLD|SULD|SUST)\b/],
    [control, /^(BRA|BRX|JMP|CALL|RET|EXIT|BSSY|BSYNC|BREAK|BPT|YIELD|NANOSLEEP|ENDCOLLECTIVE)\b/],
    [special, /^MUFU\b/],
    [move, /^(U?MOV|IMAD\.MOV|U?LDCU?|C?S2U?R|R2UR|U?P2U?R|R2P|[UF]?SEL|U?PRMT|[FI]2[FI]P?|FRND)\b/],
    [double, /^D(ADD|MUL|FMA|SETP|MNMX)\b/],
    [float, /^(F(ADD|MUL|FMA|SETP?|MNMX|CHK)|H(ADD|MUL|FMA|SETP?|MNMX)2)/],
  ],
  amd: [
    [atomic, /^(\w+_atomic_|ds_(add|sub|min|max|and|or|xor|cmpst|wrxchg)_)/],
    [together, /^(s_barrier|ds_b?permute|ds_swizzle|v_read(first)?lane|v_writelane|v_permlane|buffer_(wb|inv|gl))/],
    [matrix, /^v_(mfma|wmma|smfmac)/],
    [shared, /^ds_/],
    [stack, /^(scratch_|buffer_(load|store))/],
    [global, /^(global_|flat_|image_|s_load|s_buffer)/],
    [control, /^s_(c?branch|endpgm|waitcnt|wait_|setpc|swappc|getpc|delay|clause|sendmsg|sleep|\w+saveexec)/],
    [special, /^v_(sin|cos|log|exp|rsq|sqrt|rcp)_/],
    [move, /^([sv]_(pk_|dual_)?(mov|cvt|cndmask|cselect)|v_accvgpr)/],
    [double, /^\w+_f64/],
    [float, /^\w+_f(32|16)/],
  ],
  x86: [
    [atomic, /^(lock|xchg\w*\s.*\()/],
    [control, /^(j|call|ret|leave|ud2|endbr|vzeroupper)/],
    [stack, /^(push|pop(?!cnt)|v?mov.*\(%rsp\))/],
    ["memory", /^v?(p?(mask)?mov|p?broadcast|p?gather|p?scatter).*\(/],
    [move, /^v?(p?mov|kmov|cmov|cvt|c[lq]t|p?broadcast|p?shuf|p?unpck|perm|p?extr|p?insr|insert|p?blend|align)/],
    ["vector float", /^\w+p[sd]\b/],
    ["scalar float", /^\w+s[sd]\b/],
    ["vector integer", /^\w+\s.*%[xyz]mm/],
  ],
};

/** Nothing for padding. */
export const classOf = (set: InstructionSet, instruction: string): string | undefined =>
  /^(s_|cs |data16 )*(nop|code_end)|^xchg\s+%ax,%ax/i.test(instruction)
    ? undefined
    : (patterns[set].find(([, pattern]) => pattern.test(instruction))?.[0] ?? integer);
