import type { Fields } from "./fields";

/** For each field that was typed in: what its control holds, and the value that the form showed before, with the id of the file that this came from. */
export type Touched = Record<string, { base?: unknown; typed: unknown; origin?: string }>;

/** The input of a write: the changed fields, and under `expect` what the form showed in them. */
export type Change<F extends Fields> = {
  [Name in keyof F as Name extends `${string}.${string}` ? never : Name]?: ReturnType<F[Name]["read"]>;
} & { expect: Record<string, unknown> };

type Tree = Record<string, unknown>;

export const valueAt = (thing: object, path: string) =>
  path.split(".").reduce<unknown>((inner, name) => (inner as Tree | undefined)?.[name], thing);

export const same = (a: unknown, b: unknown) => JSON.stringify(a ?? "") === JSON.stringify(b ?? "");

/** The fields that a save would change. One clashes if somebody else has changed it too. */
export function changedFields(thing: object, fields: Fields, touched: Touched) {
  return Object.entries(touched).flatMap(([name, { base, typed }]) => {
    const field = fields[name];
    if (!field) return [];
    const [mine, theirs] = [field.read(typed), valueAt(thing, name)];
    // Through the control and back, since that may round a value which nobody has touched.
    const is = (value: unknown) => same(mine, field.read(field.show(value)));
    return is(base) || is(theirs) ? [] : [{ name, field, base, mine, theirs, clashes: !same(base, theirs) }];
  });
}

export type Changed = ReturnType<typeof changedFields>[number];

export function asInput<F extends Fields>(changed: Changed[]) {
  const [input, expect]: [Tree, Tree] = [{}, {}];
  for (const { name, base, mine } of changed) {
    put(input, name, mine);
    put(expect, name, base ?? null);
  }
  return { ...input, expect } as Change<F>;
}

function put(tree: Tree, path: string, value: unknown) {
  const [name = "", inner] = path.split(".");
  tree[name] = inner ? { ...(tree[name] as Tree | undefined), [inner]: value } : value;
}
