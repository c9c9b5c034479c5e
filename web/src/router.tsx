import { createRootRoute, createRoute, createRouter, lazyRouteComponent } from "@tanstack/react-router";
import { Home } from "./shell/home";
import { Session } from "./shell/session";
import { NotFound } from "./ui/missing";
import { Pending } from "./ui/status";

/** Keeps the named parameters of the address, as text. */
function parameters<K extends string>(...names: K[]) {
  return (search: Record<string, unknown>) =>
    Object.fromEntries(names.filter((name) => search[name]).map((name) => [name, search[name]])) as Partial<
      Record<K, string>
    >;
}

const root = createRootRoute();
const signedIn = createRoute({ getParentRoute: () => root, id: "app", component: Session });
const getParentRoute = () => signedIn;

const tasks = {
  validateSearch: parameters("view", "q", "assignee", "label", "status", "ask"),
  component: lazyRouteComponent(() => import("./board/tasks-page"), "TasksPage"),
};

const welcome = createRoute({
  getParentRoute: () => root,
  path: "/welcome",
  component: lazyRouteComponent(() => import("./auth/welcome"), "Welcome"),
});

const callback = createRoute({
  getParentRoute: () => root,
  path: "/auth/oidc/callback",
  component: lazyRouteComponent(() => import("./auth/callback"), "Callback"),
});

// Made apart from the tree: inside addChildren, their parameters would be inferred as any.
const pages = [
  createRoute({ getParentRoute, path: "/", component: Home }),
  createRoute({ getParentRoute, path: "$", component: NotFound }),
  createRoute({
    getParentRoute,
    path: "/inbox",
    component: lazyRouteComponent(() => import("./inbox/inbox-page"), "InboxPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/report",
    validateSearch: parameters("project", "days"),
    component: lazyRouteComponent(() => import("./report/report-page"), "ReportPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/chat",
    validateSearch: parameters("project", "show", "at"),
    component: lazyRouteComponent(() => import("./chat/chat-page"), "ChatPage"),
  }),
  createRoute({ getParentRoute, path: "/tasks", ...tasks }),
  createRoute({
    getParentRoute,
    path: "/tasks/$task",
    validateSearch: parameters("at"),
    component: lazyRouteComponent(() => import("./task-page/task-page"), "TaskPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/tasks/$task/review",
    component: lazyRouteComponent(() => import("./review/review-page"), "ReviewPage"),
  }),
  createRoute({ getParentRoute, path: "/projects/$project", ...tasks }),
  createRoute({
    getParentRoute,
    path: "/projects/$project/files",
    validateSearch: parameters("path"),
    component: lazyRouteComponent(() => import("./files/files-page"), "FilesPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/projects/$project/settings",
    component: lazyRouteComponent(() => import("./settings/project-settings"), "ProjectSettings"),
  }),
  createRoute({
    getParentRoute,
    path: "/team",
    component: lazyRouteComponent(() => import("./team/team-page"), "TeamPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/team/$member",
    component: lazyRouteComponent(() => import("./team/member-page"), "MemberPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/runs/$run",
    component: lazyRouteComponent(() => import("./team/run-page"), "RunPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/workflows",
    component: lazyRouteComponent(() => import("./workflows/workflows-page"), "WorkflowsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/insights",
    validateSearch: parameters("project", "days"),
    component: lazyRouteComponent(() => import("./insights/insights-page"), "InsightsPage"),
  }),
  createRoute({
    getParentRoute,
    path: "/settings",
    component: lazyRouteComponent(() => import("./settings/settings-page"), "SettingsPage"),
  }),
] as const;

const routeTree = root.addChildren([welcome, callback, signedIn.addChildren(pages)]);

export const router = createRouter({
  routeTree,
  defaultPreload: "intent",
  defaultErrorComponent: ({ error }) => <Pending error={error} />,
  // Plain text in the address, where the default would quote anything that reads as JSON.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch(search: Record<string, string | undefined>) {
    const query = new URLSearchParams(
      Object.entries(search).flatMap(([name, value]) => (value ? [[name, value]] : [])),
    );
    return query.size > 0 ? `?${query}` : "";
  },
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
