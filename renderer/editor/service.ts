/** The page's way to the language service, which runs in the engine. */
import type { AnswerTo, ArgumentsOf, Question } from "../../compiler/service/service.ts";
import { isFuthark } from "../../profiles/language-text.ts";
import { request, RequestError } from "../bridge.ts";

export const ask = <Name extends Question>(question: Name, path: string, ...args: ArgumentsOf<Name>) =>
  isFuthark(path)
    ? (request("ask", question, path, args as (number | string)[]) as Promise<AnswerTo<Name>>)
    : Promise.reject(new RequestError("Kenaz can do that only in Futhark files."));

/** For what the user did not ask for. If the checker is failing, the Problems panel says so. */
export const askQuietly = <Name extends Question>(question: Name, path: string, ...args: ArgumentsOf<Name>) =>
  ask(question, path, ...args).catch(() => undefined);
