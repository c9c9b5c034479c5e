import { clsx } from "clsx";
import { useId, type ComponentProps, type ReactNode } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

export function TextField({ label, hint, className, ...rest }: Labelled & ComponentProps<"input">) {
  return (
    <Field {...{ label, hint, className }}>{(control) => <input autoComplete="off" {...control} {...rest} />}</Field>
  );
}

export function TextArea({ label, hint, className, ...rest }: Labelled & ComponentProps<"textarea">) {
  return <Field {...{ label, hint, className }}>{(control) => <textarea rows={4} {...control} {...rest} />}</Field>;
}

type Options = readonly (readonly [value: string, name: string])[];

export function SelectField({
  label,
  hint,
  className,
  options,
  ...rest
}: Labelled & ComponentProps<"select"> & { options: Options }) {
  return (
    <Field {...{ label, hint, className }}>
      {(control) => (
        <select {...control} {...rest}>
          {options.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface FieldProps extends Labelled {
  className?: string;
  children: (control: { id: string; className: string; "aria-describedby"?: string }) => ReactNode;
}

function Field({ label, hint, className, children }: FieldProps) {
  const id = useId();
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, className: "control", "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

/** A checkbox, or with type="radio" one of a choice. */
export function Tick({ label, hint, className, ...rest }: Labelled & ComponentProps<"input">) {
  const id = useId();
  return (
    <label className={clsx("flex cursor-pointer items-start gap-2.5", className)}>
      <input
        type="checkbox"
        aria-labelledby={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        className="mt-0.5 size-4 shrink-0"
        {...rest}
      />
      <span className="min-w-0">
        <span id={id} className={hint ? "font-medium" : undefined}>
          {label}
        </span>
        {hint && (
          <span id={`${id}-hint`} className="block text-xs text-muted">
            {hint}
          </span>
        )}
      </span>
    </label>
  );
}

interface ChoiceProps<V> {
  label: string;
  value: V | undefined;
  onChange: (value: V) => void;
  options: readonly (Labelled & { value: V })[];
  className?: string;
}

/** One of a few options, each with a line that explains it. */
export function Choice<V extends string>({ label, value, onChange, options, className }: ChoiceProps<V>) {
  const name = useId();
  return (
    <fieldset>
      <legend className="mb-1.5 font-medium">{label}</legend>
      <div className={clsx("grid gap-1.5", className)}>
        {options.map((option) => (
          <Tick
            key={option.value}
            {...option}
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
            className="rounded-md border px-3 py-2 hover:bg-hover has-checked:border-accent/60 has-checked:bg-accent/5"
          />
        ))}
      </div>
    </fieldset>
  );
}

/** A row of exclusive views. */
export function Segments<V extends string>({ label, value, onChange, options, className }: ChoiceProps<V>) {
  return (
    <div
      role="group"
      aria-label={label}
      className={clsx("inline-flex w-fit shrink-0 rounded-md bg-hover p-0.5", className)}
    >
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
          className="h-6.5 rounded px-2.5 font-medium whitespace-nowrap text-muted hover:text-ink aria-pressed:bg-raised aria-pressed:text-ink aria-pressed:shadow-card pointer-coarse:h-8"
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}
