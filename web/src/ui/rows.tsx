import type { ReactNode } from "react";

/** A short list on a card, which says what it is for while it is empty. */
export function Rows({ empty, children }: { empty: string; children: ReactNode[] }) {
  return children.length > 0 ? (
    <ul className="card divide-y">{children}</ul>
  ) : (
    <p className="card p-3.5 text-muted">{empty}</p>
  );
}

export function Row({ title, detail, children }: { title: ReactNode; detail?: ReactNode; children?: ReactNode }) {
  return (
    <li className="flex min-h-12 items-center gap-2 py-2 pr-2 pl-3.5">
      <div className="min-w-0 flex-1 wrap-anywhere">
        <div className="font-medium">{title}</div>
        <div className="text-xs text-muted">{detail}</div>
      </div>
      {children}
    </li>
  );
}
