import { locale, t } from ".";

const dates = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat(locale, options);
  return (time: string) => format.format(new Date(time));
};
const numbers = (options: Intl.NumberFormatOptions) => {
  const format = new Intl.NumberFormat(locale, options);
  return (value: number) => format.format(value);
};
const inUnit = (value: number, unit: string, maximumFractionDigits: number) =>
  numbers({ style: "unit", unit, maximumFractionDigits })(value);

export const clock = dates({ timeStyle: "short" });
export const day = dates({ day: "numeric", month: "short" });
export const longDay = dates({ weekday: "long", day: "numeric", month: "long" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });
export const compact = numbers({ notation: "compact" });
export const percent = numbers({ style: "percent" });
export const money = numbers({ style: "currency", currency: "USD", currencyDisplay: "narrowSymbol" });

const spans = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;
const relative = new Intl.RelativeTimeFormat(locale, { style: "short", numeric: "auto" });

export function ago(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1000;
  if (Math.abs(seconds) > 7 * 86_400) return day(time);
  const span = spans.find(([, length]) => Math.abs(seconds) >= length);
  return span ? relative.format(Math.trunc(seconds / span[1]), span[0]) : t("just now");
}

export function duration(seconds: number): string {
  const [unit, length] = spans.find(([, length]) => seconds >= length) ?? ["second", 1];
  return inUnit(seconds / length, unit, length > 60 ? 1 : 0);
}

export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const unit = ["kilobyte", "megabyte", "gigabyte"][power - 1];
  return unit ? inUnit(bytes / 1000 ** power, unit, 1) : t("{count} byte|{count} bytes", { count: bytes });
}
