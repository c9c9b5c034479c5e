import { useInbox } from "@/api/team";
import { t } from "@/i18n";
import { clsx } from "clsx";
import { ChevronRight, PanelLeft } from "lucide-react";
import { createContext, use, useEffect, useId, type ReactNode } from "react";
import { Button } from "./button";

interface Props {
  title: string;
  /** The tab's title, where it should say more than the heading. */
  tab?: string;
  /** A link to the page above this one. */
  parent?: ReactNode;
  actions?: ReactNode;
  /** A second row, for tabs and filters. */
  tools?: ReactNode;
  children: ReactNode;
}

/** Opens the navigation, which a narrow screen keeps in a drawer. The shell provides it. */
export const DrawerContext = createContext<(() => void) | undefined>(undefined);

export function Page({ title, tab = title, parent, actions, tools, children }: Props) {
  const waiting = useInbox().data?.count;
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${tab} · Team Board`;
  }, [tab, waiting]);
  return (
    <>
      <header className="flex h-12 shrink-0 items-center gap-2 border-b px-2 md:pr-3 md:pl-5">
        <span className="relative flex md:hidden">
          <Button icon={PanelLeft} label={t("Menu")} onClick={use(DrawerContext)} />
          {!!waiting && <span className="absolute top-1 right-1 size-2 rounded-full bg-brand" />}
        </span>
        {parent && (
          <span className="flex max-w-[35%] min-w-0 items-center gap-2 font-medium text-muted [&>a]:truncate [&>a:hover]:text-ink">
            {parent}
            <ChevronRight className="size-3.5" />
          </span>
        )}
        <h1 className="mr-auto min-w-14 truncate font-semibold">{title}</h1>
        {actions}
      </header>
      {tools && <div className="flex shrink-0 flex-wrap items-center gap-2 border-b px-3 py-2">{tools}</div>}
      {children}
    </>
  );
}

/** A page's scrolling body, as one centred column. */
export function Body({ wide, children }: { wide?: boolean; children: ReactNode }) {
  return (
    <div tabIndex={0} className="relative min-h-0 min-w-0 flex-1 overflow-y-auto -outline-offset-2">
      <div
        className={clsx(
          "mx-auto flex min-h-full flex-col gap-8 px-4 py-6 md:px-8 md:py-8",
          wide ? "max-w-6xl" : "max-w-208",
        )}
      >
        {children}
      </div>
    </div>
  );
}

interface SectionProps {
  title: string;
  text?: string;
  actions?: ReactNode;
  /** Puts the content on a card, as settings are. */
  card?: boolean;
  children?: ReactNode;
}

export function Section({ title, text, actions, card, children }: SectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id} className="flex min-w-0 flex-col gap-2.5">
      <div className="flex items-center gap-2">
        <div className="mr-auto min-w-0 wrap-anywhere">
          <h2 id={id} className="text-base font-semibold">
            {title}
          </h2>
          {text && <p className="text-muted">{text}</p>}
        </div>
        {actions}
      </div>
      {card ? <div className="card flex flex-col gap-4 p-4">{children}</div> : children}
    </section>
  );
}
