import { Suspense, useEffect, useRef } from "react";
import { Link, Redirect, useParams } from "wouter";
import { useWorkspace } from "@/data/workspace";
import { paths } from "@/lib/paths";
import { PageHeader } from "@/shell/PageHeader";
import { Loading } from "@/ui/states";
import { sectionsFor } from "./sections";

export default function SettingsPage() {
  const workspace = useWorkspace();
  const wanted = useParams()["*"];
  const sections = sectionsFor(workspace);
  const current = sections.find(({ path }) => path === wanted);
  const strip = useRef<HTMLElement>(null);
  useEffect(() => {
    if (current) strip.current?.querySelector("[aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });
  }, [current]);
  if (!current) return <Redirect to={paths.settings(workspace.organizationId, "profile")} replace />;

  const group = (title: string, personal: boolean) => (
    <div className="flex gap-px lg:mb-4 lg:flex-col">
      <p className="truncate px-2 py-1.5 text-xs font-medium text-muted max-lg:hidden">{title}</p>
      {sections
        .filter((section) => Boolean(section.personal) === personal)
        .map(({ path, label, icon: Icon }) => (
          <Link
            key={path}
            href={paths.settings(workspace.organizationId, path)}
            aria-current={path === wanted ? "page" : undefined}
            className="nav-item whitespace-nowrap max-lg:px-3"
          >
            <Icon className="text-muted max-lg:hidden" />
            {label}
          </Link>
        ))}
    </div>
  );

  return (
    <>
      <PageHeader title="Settings" />
      <div className="flex min-h-0 flex-1 max-lg:flex-col">
        <nav
          ref={strip}
          aria-label="Settings"
          className="shrink-0 overflow-auto p-2 max-lg:flex max-lg:border-b lg:w-52 lg:border-r lg:p-3"
        >
          {group("You", true)}
          {group(workspace.organization.name, false)}
        </nav>
        <div key={current.path} className="min-w-0 flex-1 overflow-y-auto">
          <div className="mx-auto max-w-2xl divide-y px-4 md:px-8">
            <Suspense fallback={<Loading />}>
              <current.component />
            </Suspense>
          </div>
        </div>
      </div>
    </>
  );
}
