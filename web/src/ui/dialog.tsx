import { t } from "@/i18n";
import { whileWriting } from "@/live/refresh";
import { store, useStore } from "@/store";
import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { Suspense, type ReactNode } from "react";
import { Button } from "./button";
import { Form } from "./form";

const current = store<ReactNode>(null);
let opener: Element | null = null;

/** Shows a dialog in place of any other. */
export function openDialog(dialog: ReactNode) {
  if (!current.get()) opener = document.activeElement;
  current.set(dialog);
}

export const closeDialog = () => current.set(null);

export function DialogOutlet() {
  return <Suspense>{useStore(current)}</Suspense>;
}

interface Props {
  title: string;
  shape?: keyof typeof shapes;
  children: ReactNode;
}

const centred = "inset-x-3 top-3 mx-auto max-h-[calc(100dvh-1.5rem)] sm:top-[9vh] sm:max-h-[85vh]";
const shapes = {
  narrow: `${centred} max-w-lg`,
  wide: `${centred} max-w-2xl`,
  palette: `${centred} max-w-xl`,
  drawer: "inset-y-0 left-0 w-72 rounded-l-none bg-canvas",
};

export function Dialog({ title, shape = "narrow", children }: Props) {
  const bare = shape === "palette" || shape === "drawer";
  return (
    <Primitive.Root open onOpenChange={closeDialog}>
      <Primitive.Portal>
        {/* Radix's own overlay injects a style element, which the Content-Security-Policy forbids. */}
        <div className="fixed inset-0 z-40 bg-[#08090c]/40" />
        <Primitive.Content
          aria-describedby={undefined}
          className={clsx("floating fixed flex flex-col", shapes[shape])}
          onInteractOutside={(event) => bare || event.preventDefault()}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            (event.target as HTMLElement).focus();
          }}
          onCloseAutoFocus={() => !current.get() && opener instanceof HTMLElement && opener.focus()}
        >
          <div className={bare ? "sr-only" : "flex items-center justify-between gap-3 py-3 pr-3 pl-5"}>
            <Primitive.Title className="min-w-0 truncate text-[0.9375rem] font-semibold">{title}</Primitive.Title>
            {!bare && <Button icon={X} label={t("Close")} onClick={closeDialog} />}
          </div>
          <div
            className={clsx("flex min-h-0 flex-1 flex-col overflow-y-auto", !bare && "gap-4 px-5 pt-1 pb-5 *:shrink-0")}
          >
            {children}
          </div>
        </Primitive.Content>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

type FormProps = Omit<Parameters<typeof Form>[0], "onCancel">;

/** A dialog that is one form, and closes when the form succeeds, unless that opened another. */
export function FormDialog({ title, shape, onSubmit, ...form }: Omit<Props, "children"> & FormProps) {
  return (
    <Dialog title={title} shape={shape}>
      <Form
        {...form}
        onCancel={closeDialog}
        onSubmit={async (entries) => {
          const shown = current.get();
          // Its event may come before its reply, and would have the dialog read again what it has just removed.
          await whileWriting(onSubmit(entries));
          if (current.get() === shown) closeDialog();
        }}
      />
    </Dialog>
  );
}

/** Asks before something that is hard to undo. */
export function confirmFirst(title: string, consequence: string, verb: string, action: () => Promise<unknown>) {
  openDialog(
    <FormDialog title={title} submit={verb} onSubmit={action}>
      <p className="text-muted">{consequence}</p>
    </FormDialog>,
  );
}
