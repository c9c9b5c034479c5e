import { refused } from "@/api/call";
import { failures } from "@/api/failures";
import { retryNow } from "@/api/query";
import { t } from "@/i18n";
import { useStore } from "@/store";
import { Button } from "@/ui/button";
import { Banner } from "@/ui/status";
import { CircleAlert } from "lucide-react";

/** Speaks for every read on screen that the server has failed, since many have no place of their own to say so. */
export function FailedReads() {
  const failed = [...useStore(failures)].flatMap(([hash, error]) =>
    refused(error, "offline", "unavailable", "internal", "rate_limited") ? hash : [],
  );
  if (failed.length === 0) return null;
  return (
    <Banner>
      <CircleAlert />
      {t("Some of this page could not be loaded, and may be missing or out of date.")}
      <Button className="ml-2 text-ink" onClick={() => void retryNow(failed)}>
        {t("Load again")}
      </Button>
    </Banner>
  );
}
