import { call } from "@/api/call";
import { useAll } from "@/api/query";
import { useMay, useMayIn } from "@/api/rights";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { worded } from "@/i18n/wordings";
import { refresh } from "@/live/refresh";
import { TaskLink } from "@/task/link";
import { Button } from "@/ui/button";
import { confirmFirst, openDialog } from "@/ui/dialog";
import { Menu } from "@/ui/menu";
import { Body, Page, Section } from "@/ui/page";
import { Badge, Note, Pending } from "@/ui/status";
import { CalendarClock, ChevronRight, Hand, Pencil, Play, Plus, Trash2 } from "lucide-react";
import { EditTemplate } from "./edit";
import { StartTemplate } from "./start";
import { Started } from "./started";

type Template = Schemas["Template"];

const builtinTexts: Record<string, string | undefined> = {
  story: t("One feature, from its specification to verified work. You approve the plan before anything changes."),
  epic: t("A large goal: its architecture and roadmap, then stories that you approve one by one."),
  bugfix: t("First a test that fails, then the fix that makes it pass."),
  brainstorm: t("Several agents think in parallel, and one sums up."),
};

export function WorkflowsPage() {
  const templates = useAll("template.list", {}, { fresh: true });
  const create = useMay("template.put") && (
    <Button icon={Plus} onClick={() => openDialog(<EditTemplate />)}>
      {t("New template")}
    </Button>
  );
  return (
    <Page title={t("Workflows")} actions={create}>
      <Body>
        <Started />
        <Section title={t("Templates")} text={t("A template makes a graph of tasks, by hand or on a schedule.")}>
          {(templates.isPending || templates.error) && <Pending {...templates} />}
          {templates.items.map((template) => (
            <TemplateCard key={template.name} template={template} />
          ))}
        </Section>
      </Body>
    </Page>
  );
}

function TemplateCard({ template }: { template: Template }) {
  const { name, builtin, schedule, steps } = template;
  const [mayEdit, mayDelete] = [useMay("template.put"), useMay("template.delete")];
  const mayStart = useMayIn(undefined, "start_workflow");
  const remove = () =>
    confirmFirst(
      t("Delete {name}?", { name }),
      t("Its schedule stops. The tasks that it made stay."),
      t("Delete"),
      () => call("template.delete", { name }).then(() => refresh("template.list")),
    );
  return (
    <article aria-label={name} className="card flex flex-col gap-2.5 p-4">
      <div className="flex items-center gap-2">
        <h3 className="truncate text-base font-semibold">{name}</h3>
        <span className="mr-auto flex max-sm:*:hidden">{builtin && <Badge>{t("Built in")}</Badge>}</span>
        {mayStart && (
          <Button icon={Play} onClick={() => openDialog(<StartTemplate template={template} />)}>
            {t("Start")}
          </Button>
        )}
        <Menu
          label={t("Actions for {name}", { name })}
          actions={[
            mayEdit && {
              name: t("Edit or schedule"),
              icon: Pencil,
              run: () => openDialog(<EditTemplate template={template} />),
            },
            mayDelete && !builtin && { name: t("Delete"), icon: Trash2, run: remove },
          ]}
        />
      </div>
      <p className="-mt-1.5 wrap-anywhere text-muted empty:hidden">
        {(builtin && builtinTexts[name]) || template.description}
      </p>
      <ol className="flex flex-wrap items-center gap-1">
        {steps.map((step, index) => (
          <li key={step.id} className="flex items-center gap-1">
            {index > 0 && step.needs.join() !== steps[index - 1]?.needs.join() && (
              <ChevronRight className="size-3 text-muted" />
            )}
            <Badge tone={step.gated ? "warn" : "accent"}>
              {step.gated && <Hand aria-label={t("Needs approval")} className="size-3" />}
              {step.id}
            </Badge>
          </li>
        ))}
      </ol>
      {schedule && (
        <p className="flex flex-wrap items-center gap-x-3 gap-y-1 border-t pt-2.5 text-xs text-muted">
          <CalendarClock className="size-3.5" />
          <span>
            <code>{schedule.cron}</code> · {schedule.timezone} · {schedule.project}
          </span>
          <span>{t("Next: {time}", { time: moment(schedule.next_run) })}</span>
          {schedule.last_run && <span>{t("Last: {time}", { time: moment(schedule.last_run) })}</span>}
          {schedule.last_task && <TaskLink task={schedule.last_task} />}
        </p>
      )}
      {schedule?.failure && <Note tone="warn">{worded(schedule.wording, schedule.failure)}</Note>}
    </article>
  );
}
