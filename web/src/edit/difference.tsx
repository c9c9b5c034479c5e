import { t } from "@/i18n";
import { useMemo } from "react";
import { compareLines } from "./merge";

interface Props {
  before: string;
  after: string;
  /** Leaves out the lines that are far from any change. */
  brief?: boolean;
}

const context = 1;

/** A text, with the lines that it gained marked and those that it lost struck out. */
export function Difference({ before, after, brief }: Props) {
  const parts = useMemo(() => (before && after ? compareLines(before, after) : undefined), [before, after]);
  if (!after) return <p className="text-muted">{t("Empty")}</p>;
  return (
    <div tabIndex={0} className="output text-ink">
      {parts?.map(({ added, removed, value }, index) => {
        const text = value.join("\n") + "\n";
        if (added)
          return (
            <ins key={index} className="block bg-good/15 no-underline">
              {text}
            </ins>
          );
        if (removed)
          return (
            <del key={index} className="block text-muted">
              {text}
            </del>
          );
        const head = index > 0 ? value.slice(0, context) : [];
        const tail = index < parts.length - 1 ? value.slice(-context) : [];
        const folded = brief && value.length > head.length + tail.length + 1;
        return <div key={index}>{folded ? [...head, "⋯", ...tail].join("\n") : text}</div>;
      }) ?? after}
    </div>
  );
}
