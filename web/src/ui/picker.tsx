import { t } from "@/i18n";
import { clsx } from "clsx";
import { Command } from "cmdk";
import { Check } from "lucide-react";
import { Popover } from "radix-ui";
import { useState, type ReactNode } from "react";
import { SearchNote, type SearchState } from "./search-note";

export interface Option<V> {
  value: V;
  name: string;
  icon?: ReactNode;
}

export interface PickerProps<V> {
  label: string;

  options: Option<V>[];
  /** Given, the caller narrows the options itself. */
  onSearch?: (text: string) => void;
  /** Given if the options come from a search on the server. */
  search?: SearchState;
  value?: V;
  onPick: (value: V) => void;
  /** What the button shows; the chosen option, or else the label, unless given. */
  children?: ReactNode;
  look?: keyof typeof looks;
  disabled?: boolean;
  /** The key that opens it. */
  shortcut?: string;
}

const looks = {
  chip: "h-7.5 max-w-52 border border-edge bg-raised px-2 pointer-coarse:h-9",
  row: "min-h-7.5 max-w-full px-2",
  icon: "relative z-1 size-6 shrink-0 justify-center",
};

/** Chooses one value from a list that typing narrows. */
export function Picker<V extends string | number>(props: PickerProps<V>) {
  const { label, options, value, onPick, onSearch, search, children, look = "chip", disabled, shortcut } = props;
  const [open, setOpen] = useState(false);
  const chosen = options.find((option) => option.value === value);
  return (
    <Popover.Root
      open={open}
      onOpenChange={(next) => {
        setOpen(next);
        onSearch?.("");
      }}
    >
      <Popover.Trigger
        disabled={disabled}
        aria-label={chosen ? `${label}: ${chosen.name}` : label}
        aria-keyshortcuts={shortcut}
        title={look === "icon" ? chosen?.name : undefined}
        className={clsx("inline-flex items-center gap-2 rounded-md enabled:hover:bg-hover", looks[look])}
      >
        {children ?? (
          <>
            {chosen?.icon}
            {look !== "icon" && <span className="truncate">{chosen?.name ?? label}</span>}
          </>
        )}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content aria-label={label} align="start" sideOffset={4} collisionPadding={8} className="floating w-64">
          <Command label={label} shouldFilter={!onSearch} loop>
            <Command.Input
              placeholder={`${label}…`}
              onValueChange={onSearch}
              className="h-9 w-full border-b px-3 outline-none"
            />
            {search ? (
              <SearchNote search={search} empty={options.length === 0} className="px-3 pt-3 pb-1" />
            ) : (
              <Command.Empty className="px-3 pt-3 pb-1 text-muted">{t("Nothing found")}</Command.Empty>
            )}
            <Command.List label={label} className="max-h-72 overflow-y-auto p-1">
              {options.map((option) => (
                <Command.Item
                  key={option.value}
                  value={`${option.name} ${option.value}`}
                  className="option"
                  onSelect={() => {
                    setOpen(false);
                    onPick(option.value);
                  }}
                >
                  {option.icon}
                  <span className="flex-1 truncate">{option.name}</span>
                  {option === chosen && <Check className="text-muted" />}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
