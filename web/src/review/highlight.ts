import { markEdits, tokenize, type HunkData } from "react-diff-view";
import bash from "refractor/bash";
import { refractor } from "refractor/core";
import cpp from "refractor/cpp";
import csharp from "refractor/csharp";
import css from "refractor/css";
import go from "refractor/go";
import java from "refractor/java";
import json from "refractor/json";
import kotlin from "refractor/kotlin";
import markdown from "refractor/markdown";
import python from "refractor/python";
import ruby from "refractor/ruby";
import rust from "refractor/rust";
import sql from "refractor/sql";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import yaml from "refractor/yaml";

[bash, cpp, csharp, css, go, java, json, kotlin, markdown, python, ruby, rust, sql, toml, tsx, yaml].forEach((syntax) =>
  refractor.register(syntax),
);
refractor.alias({ rust: "rs", cpp: ["h", "hpp", "cc"], javascript: ["mjs", "cjs"] });

// The diff viewer expects the list of nodes that refractor 3 returned.
const highlighter = { highlight: (text: string, language: string) => refractor.highlight(text, language).children };

/** Colours a file's syntax by its extension, and marks the words that changed within lines. */
export function highlight(path: string, hunks: HunkData[]) {
  const language = path.slice(path.lastIndexOf(".") + 1).toLowerCase();
  const enhancers = [markEdits(hunks, { type: "block" })];
  if (!refractor.registered(language)) return tokenize(hunks, { enhancers });
  return tokenize(hunks, { enhancers, highlight: true, language, refractor: highlighter });
}
