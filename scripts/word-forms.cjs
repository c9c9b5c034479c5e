// Lists the forms of Russian words, to measure search with: node word-forms.cjs /usr/share/hunspell/ru_RU.dic
// The words are the headwords of that file, and their forms come from OpenCorpora's dictionary, in the npm package az.
// A line is a part of speech and the forms of one word.
const { readFileSync } = require("node:fs");
const Az = require("az");

const parts = { NOUN: "noun", ADJF: "adjective", INFN: "verb" };
const ownForms = { NOUN: ["NOUN"], ADJF: ["ADJF", "ADJS"], INFN: ["INFN", "VERB"] };
const names = ["Name", "Surn", "Patr", "Geox", "Orgn", "Trad"];
// Abbreviations, superlatives, archaic, colloquial or mistaken forms, and spellings such as заданье.
const unusual = ["Abbr", "Supr", "Arch", "Infr", "Slng", "Erro", "Dist", "V-be", "V-bi"];
const has = ({ tag }, marks) => marks.some((mark) => tag[mark]);

Az.Morph.init((error) => {
  if (error) throw error;
  const lines = new Set();
  for (const [word] of readFileSync(process.argv[2], "utf8").matchAll(/^[а-яё]+(?=\/|$)/gm)) {
    for (const parse of Az.Morph(word, { parsers: ["Dictionary"], stutter: 0 })) {
      const part = parse.tag.POS;
      if (parse.formIdx !== 0 || !parts[part] || has(parse, names) || has(parse, unusual)) continue;
      const all = Array.from({ length: parse.formCnt }, (_, index) => parse.inflect(index));
      const forms = new Set(all.filter((form) => has(form, ownForms[part]) && !has(form, unusual)).map((form) => form.word));
      if (forms.size > 1) lines.add([parts[part], ...forms].join(" "));
    }
  }
  console.log([...lines].sort().join("\n"));
});
