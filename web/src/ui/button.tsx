import { clsx } from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import { useState, type ComponentProps, type MouseEvent } from "react";
import { complain } from "./toast";

const looks = {
  primary: "bg-brand text-white shadow-card hover:brightness-95",
  plain: "border border-edge bg-raised shadow-card hover:bg-sunken",
  danger: "border border-edge bg-raised text-bad shadow-card hover:bg-sunken",
  ghost: "text-muted hover:bg-hover hover:text-ink",
};

/** The classes of a button, for links that look like one. */
export const buttonClass = (look: keyof typeof looks = "plain", iconOnly = false) =>
  clsx(
    "inline-flex h-7.5 shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap disabled:opacity-50 pointer-coarse:h-9",
    iconOnly ? "aspect-square" : "px-2.5 pointer-coarse:px-3",
    looks[look],
  );

interface Props extends Omit<ComponentProps<"button">, "onClick"> {
  look?: keyof typeof looks;
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
  busy?: boolean;
  /** While a returned promise is pending the button is busy, and its failure is shown. */
  onClick?: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function Button({ look, icon: Icon, label, busy, onClick, className, children, ...rest }: Props) {
  const [pending, setPending] = useState(false);
  const waiting = busy || pending;

  function click(event: MouseEvent<HTMLButtonElement>) {
    if (waiting) return event.preventDefault();
    const outcome = onClick?.(event);
    if (!(outcome instanceof Promise)) return;
    setPending(true);
    outcome.catch(complain).finally(() => setPending(false));
  }

  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      aria-busy={waiting}
      className={clsx(buttonClass(look ?? (children ? "plain" : "ghost"), !children), className)}
      onClick={click}
      {...rest}
    >
      {waiting ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}
