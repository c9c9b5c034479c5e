import { t } from "@/i18n";
import { Button } from "@/ui/button";
import { FormDialog } from "@/ui/dialog";
import { Form } from "@/ui/form";
import { announce } from "@/ui/toast";
import type { ComponentProps, ReactNode } from "react";
import type { Change } from "./changes";
import { Clashes } from "./clashes";
import type { Fields } from "./fields";
import type { Edit } from "./use-edit";

interface Props<F extends Fields> {
  edit: Edit<F>;
  /** It is not called if nothing has changed. */
  onSave: (change: Change<F>) => Promise<unknown>;
  aside?: ReactNode;
  children: ReactNode;
}

/** A form that sends only what was changed, and nothing while that would overwrite another's change. */
function guarded<F extends Fields>({ edit, onSave, aside, children }: Props<F>) {
  const clashing = edit.clashes.length > 0;
  const discard = edit.hasDraft && (
    <Button look="ghost" onClick={edit.discard}>
      {t("Discard my draft")}
    </Button>
  );
  return {
    submit: t("Save"),
    onSubmit: () => edit.save(onSave),
    onFocus: edit.hold,
    disabled: clashing,
    warning: clashing && <Clashes clashes={edit.clashes} settle={edit.settle} />,
    aside: (aside || discard) && (
      <>
        {aside}
        {discard}
      </>
    ),
    children,
  };
}

/** Settings, which stay on the page and say when they are saved. */
export function SettingsForm<F extends Fields>(props: Props<F>) {
  const form = guarded(props);
  return <Form {...form} onSubmit={() => form.onSubmit().then(() => announce(t("Saved")))} />;
}

/** An editor in place of what it edits. Cancelling drops the draft. */
export function InlineEditor<F extends Fields>({ onClose, ...props }: Props<F> & { onClose: () => void }) {
  const form = guarded(props);
  function cancel() {
    props.edit.discard();
    onClose();
  }
  return <Form {...form} aside={props.aside} onSubmit={() => form.onSubmit().then(onClose)} onCancel={cancel} />;
}

type Frame = Pick<ComponentProps<typeof FormDialog>, "title" | "shape">;

/** Closing it keeps the draft, since Escape is easily pressed. */
export function EditDialog<F extends Fields>({ title, shape, ...props }: Props<F> & Frame) {
  return <FormDialog title={title} shape={shape} {...guarded(props)} />;
}
