import { call } from "@/api/call";
import { useMayFor, useMayIn, useMayOnBoard } from "@/api/rights";
import type { Schemas } from "@/api/types";
import { t } from "@/i18n";
import { TaskLink } from "@/task/link";
import { pauseBoard } from "@/team/pause";
import { Button, buttonClass } from "@/ui/button";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

type Wait = Schemas["Wait"];

/** A wait that opens no question and that only the reader can end, with the way to end it. */
export function Hold({ wait }: { wait: Wait }) {
  const [text, action] = explain(wait);
  return (
    <div className="flex flex-wrap items-center gap-2">
      <p className="mr-auto">{text}</p>
      {action}
    </div>
  );
}

function explain({ code, subject: name = "", task }: Wait): [string, ReactNode] {
  // A project's key is in upper case, and a member's name in lower case.
  const ofProject = name !== name.toLowerCase();
  if (code === "paused") {
    return [
      name ? t("Work waits while {name} is paused.", { name }) : t("Work waits while everything is paused."),
      <Resume name={name} ofProject={ofProject} />,
    ];
  }
  if (code === "budget") {
    const place = ofProject
      ? ({ to: "/projects/$project/settings", params: { project: name } } as const)
      : ({ to: "/team/$member", params: { member: name } } as const);
    return [
      t("Work waits, since the daily budget of {name} is 0.", { name }),
      <Link {...place} className={buttonClass()}>
        {t("Change the budget")}
      </Link>,
    ];
  }
  if (code === "callback")
    return [
      t("Work waits, since the tracker has given up on the callback of {name}.", { name }),
      <Link to="/settings" className={buttonClass()}>
        {t("Open the settings")}
      </Link>,
    ];
  if (code === "stopped")
    return [
      t("Work waits, since the agent {name} is stopped.", { name }),
      <Link to="/team" className={buttonClass()}>
        {t("See why")}
      </Link>,
    ];
  if (!task) return ["", null];
  // There is no button to start it unseen, since an agent may have made work wait for a task that was parked on purpose.
  return [
    awaited(task, name === "backlog", code === "elsewhere"),
    <TaskLink task={task} className={buttonClass()}>
      {t("Open {task}", { task })}
    </TaskLink>,
  ];
}

/** The pause of the board has no name. */
function Resume({ name, ofProject }: { name: string; ofProject: boolean }) {
  const [onBoard, inProject, ofMember] = [useMayOnBoard("pause"), useMayIn(name, "pause"), useMayFor(name)("pause")];
  const [allowed, resume] = !name
    ? [onBoard, () => pauseBoard(false)]
    : ofProject
      ? [inProject, () => call("project.update", { project: name, paused: false })]
      : [ofMember, () => call("member.update", { member: name, paused: false })];
  return allowed && <Button onClick={resume}>{t("Resume")}</Button>;
}

function awaited(task: string, parked: boolean, elsewhere: boolean) {
  if (elsewhere)
    return parked
      ? t("Work in another project waits for this task, which is in the backlog.")
      : t("Work in another project waits for this task, which is yours to do.");
  return parked
    ? t("It waits for {task}, which is in the backlog.", { task })
    : t("It waits for {task}, which is yours to do.", { task });
}
