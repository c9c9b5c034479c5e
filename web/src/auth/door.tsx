import type { ReactNode } from "react";

/** The frame of the pages that are seen before signing in. */
export function Door({ title, text, children }: { title: string; text?: string; children?: ReactNode }) {
  return (
    <main className="mx-auto flex min-h-dvh max-w-100 flex-col justify-center px-5 pt-8 pb-24">
      <img src="/icon.svg" alt="" className="mx-auto size-11" />
      <h1 className="mt-5 text-center text-xl font-semibold tracking-tight">{title}</h1>
      {text && <p className="mt-1.5 text-center text-base text-balance text-muted">{text}</p>}
      {children && <div className="card mt-7 flex flex-col gap-4 rounded-xl p-6">{children}</div>}
    </main>
  );
}
