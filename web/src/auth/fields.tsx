import { limits, minPasswordLength } from "@/api/limits";
import { t } from "@/i18n";
import { TextField } from "@/ui/field";
import type { ComponentProps } from "react";

export function NameField(props: ComponentProps<"input">) {
  return (
    <TextField
      label={t("Name")}
      hint={t("Latin letters, digits and hyphens. It is used in @mentions and never changes.")}
      name="name"
      {...limits.memberName}
      autoCapitalize="none"
      required
      autoFocus
      {...props}
    />
  );
}

export function NewPasswordField({ label }: { label: string }) {
  return (
    <TextField
      label={label}
      hint={t("At least 8 characters.")}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={minPasswordLength}
      required
    />
  );
}
