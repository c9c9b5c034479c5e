import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { Form } from "@/ui/form";
import type { ReactNode } from "react";
import { goToProvider } from "./provider";

interface Props {
  provider: string;
  input?: Schemas["OIDCStartInput"];
  /** A form with a password follows. */
  orElse: boolean;
  children?: ReactNode;
}

/** The provider's host stands under the button, since it may be too long for one. */
export function ProviderForm({ provider, input = {}, orElse, children }: Props) {
  return (
    <>
      <div className="flex flex-col gap-1.5">
        <Form submit={t("Use single sign-on")} onSubmit={() => goToProvider(input)} wide>
          {children}
        </Form>
        <p className="text-center text-xs wrap-anywhere text-muted">
          {t("with your account at {provider}", { provider })}
        </p>
      </div>
      {orElse && (
        <div className="flex items-center gap-3 text-xs text-muted">
          <span className="flex-1 border-t" />
          {t("or with a password")}
          <span className="flex-1 border-t" />
        </div>
      )}
    </>
  );
}
