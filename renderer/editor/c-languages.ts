/** Highlighting and indentation for OpenCL C, CUDA, C and C++ with AMP. */
import { StreamLanguage, type StreamParser } from "@codemirror/language";
import { c, cpp } from "@codemirror/legacy-modes/mode/clike";

const vectors = /^(u?(char|short|int|long|longlong)|half|float|double)(1|2|3|4|8|16)?$|^dim3$/;

/** The base reads the text, and these words are styled afresh. */
function extended(base: StreamParser<unknown>, keywords: RegExp, types: RegExp, builtIn: RegExp) {
  return StreamLanguage.define({
    ...base,
    token(stream, state) {
      const [style, word] = [base.token(stream, state), stream.current()];
      if (style === "comment" || style === "string" || style === "meta") return style;
      if (keywords.test(word)) return "keyword";
      if (vectors.test(word) || types.test(word)) return "typeName";
      return builtIn.test(word) ? "meta" : style === "def" ? "variableName.definition" : style;
    },
  });
}

const opencl = extended(
  c,
  /^(__)?(kernel|global|local|constant|private|read_only|write_only)$|^__attribute__$/,
  /^(image\w+_t|sampler_t|event_t)$/,
  /^(get_(global|local|group|num|work)_\w+|barrier|mem_fence|atom(ic)?_\w+|CLK_\w+)$/,
);

const cudaAndAmp = extended(
  cpp,
  /^__(global|device|host|shared|constant|managed|restrict|forceinline|launch_bounds)__$|^(restrict|tile_static)$/,
  /^(array_view|(tiled_)?(index|extent)|accelerator(_view)?|cuda\w+_t)$/,
  /^((thread|block)Idx|(block|grid)Dim|warpSize|__sync\w+|__shfl\w+|atomic[A-Z_]\w+|parallel_for_each)$/,
);

export const cLanguageOf = (path: string) => (/\.clh?$/.test(path) ? opencl : cudaAndAmp);
