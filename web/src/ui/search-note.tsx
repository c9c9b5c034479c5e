import { t } from "@/i18n";
import { explain } from "@/i18n/refusals";

/** How a search on the server stands. */
export interface SearchState {
  failure: Error | null;
  /** What is typed has no answer yet. */
  waiting: boolean;
}

/** Says "Nothing found" only of a search that has answered. A failure shows even beside other rows. */
export function SearchNote({ search, empty, className }: { search: SearchState; empty: boolean; className: string }) {
  if (search.failure) {
    return (
      <p role="alert" className={`${className} text-bad`}>
        {t("The search failed.")} {explain(search.failure)}
      </p>
    );
  }
  return empty && <p className={`${className} text-muted`}>{search.waiting ? t("Loading") : t("Nothing found")}</p>;
}
