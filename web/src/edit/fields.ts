import { t } from "@/i18n";
import type { ChangeEvent } from "react";

/** How one field of a thing turns into what its control holds, and back into the input of a write. */
export interface Field<Typed, Value> {
  label: string;
  show(value: Value | undefined): Typed;
  read(typed: Typed): Value;
  /** Its value in a person's words, where the plain one will not do. */
  say?(value: Value | undefined): string;
}

/** A form's fields, each under the name that both the thing and the write give it: "policy.ci". */
export type Fields = Record<string, Field<unknown, unknown>>;

export interface Control<Typed> {
  label: string;
  value: Typed;
  onChange: (typed: Typed) => void;
}

export type Controls<F extends Fields> = { [Name in keyof F]: Control<ReturnType<F[Name]["show"]>> };

/** A text whose spaces and line ends count. */
export const prose = (label: string): Field<string, string> => ({
  label,
  show: (value) => value ?? "",
  read: (typed) => typed,
});

export const line = (label: string): Field<string, string> => ({ ...prose(label), read: (typed) => typed.trim() });

/** A name, or with none chosen null. */
export const optional = (label: string): Field<string, string | null> => ({
  label,
  show: (value) => value ?? "",
  read: (typed) => typed || null,
});

export const choice = <V extends string>(label: string, names: Record<V, string>): Field<string, V> => ({
  label,
  show: (value) => value ?? Object.keys(names)[0] ?? "",
  read: (typed) => typed as V,
  say: (value) => (value ? names[value] : t("None")),
});

export const amount = (label: string): Field<string, number | null> => ({
  label,
  show: (value) => String(value ?? ""),
  read: (typed) => (typed.trim() ? Number(typed) : null),
});

export const splitList = (text: string) => [
  ...new Set(
    text
      .trim()
      .split(/\s*,\s*/)
      .filter(Boolean),
  ),
];

/** Names with commas between them. */
export const list = (label: string): Field<string, string[]> => ({
  label,
  show: (value) => value?.join(", ") ?? "",
  read: splitList,
});

/** A list whose items may hold commas, one to a line. */
export const lines = (label: string): Field<string, string[]> => ({
  label,
  show: (value) => value?.join("\n") ?? "",
  read: (typed) => [...new Set(typed.split("\n").map((item) => item.trim()))].filter(Boolean),
});

export const flag = (label: string): Field<boolean, boolean> => ({ label, show: (value) => !!value, read: Boolean });

/** Names that are ticked one by one, in no order. */
export const several = (label: string): Field<string[], string[]> => ({
  label,
  show: (value) => value ?? [],
  read: (typed) => typed.toSorted(),
});

/** The props of a TextField, a TextArea or a SelectField. */
export const input = ({ label, value, onChange }: Control<string>) => ({
  label,
  value,
  onChange: (event: ChangeEvent<{ value: string }>) => onChange(event.target.value),
});

/** The props of a Tick. */
export const tick = ({ label, value, onChange }: Control<boolean>) => ({
  label,
  checked: value,
  onChange: (event: ChangeEvent<HTMLInputElement>) => onChange(event.target.checked),
});

/** Whether a list has a name, as a control of its own. */
export const oneOf = ({ value, onChange }: Control<string[]>, name: string, label: string): Control<boolean> => ({
  label,
  value: value.includes(name),
  onChange: (ticked) => onChange(ticked ? [...value, name] : value.filter((other) => other !== name)),
});

/** One part of a field that is written as a whole. */
export const part = <Whole, Name extends keyof Whole>(
  { value, onChange }: Control<Whole>,
  name: Name,
  label: string,
): Control<Whole[Name]> => ({ label, value: value[name], onChange: (typed) => onChange({ ...value, [name]: typed }) });
