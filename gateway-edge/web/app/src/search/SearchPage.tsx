import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Search, SearchX } from "lucide-react";
import { useSearchParams } from "wouter";
import { api } from "@/api/client";
import { isChannel, titleOf, useConversations } from "@/data/conversations";
import { useWorkspace } from "@/data/workspace";
import { useSettled } from "@/lib/hooks";
import { byName } from "@/lib/text";
import { PageHeader } from "@/shell/PageHeader";
import { Button } from "@/ui/Button";
import { Empty, Failure, Loading } from "@/ui/states";
import { Result } from "./Result";

const settleMs = 200;
const periods = [
  { id: "1", name: "Last 24 hours" },
  { id: "7", name: "Last 7 days" },
  { id: "30", name: "Last 30 days" },
];

/** The search and its filters live in the address, so that Back returns to them. */
function useParameter(name: string) {
  const [query, setQuery] = useSearchParams();
  function onChange({ target }: { target: { value: string } }) {
    const next = new URLSearchParams(query);
    if (target.value) next.set(name, target.value);
    else next.delete(name);
    setQuery(next, { replace: true });
  }
  return { value: query.get(name) ?? "", onChange };
}

export default function SearchPage() {
  const workspace = useWorkspace();
  const words = useParameter("q");
  const places = useConversations().map((conversation) => {
    const project = workspace.projects.find(({ id }) => id === conversation.projectId);
    return {
      id: conversation.id,
      name: `${isChannel(conversation) ? "#" : ""}${titleOf(conversation, workspace)}${project ? ` (${project.name})` : ""}`,
    };
  });
  const query = useSettled(words.value.trim(), settleMs);
  return (
    <>
      <PageHeader title="Search" />
      <div className="flex flex-1 flex-col overflow-y-auto">
        <div className="mx-auto flex w-full max-w-3xl flex-1 flex-col px-3 py-5 md:px-6">
          <search className="space-y-2">
            <div className="relative">
              <Search className="absolute top-3.5 left-3.5 text-muted" />

              <input
                type="search"
                aria-label="Search messages"
                placeholder="Search messages"
                // biome-ignore lint/a11y/noAutofocus: typing here is what the page is for
                autoFocus
                className="input h-11 pl-10 text-base focus-visible:outline-1"
                defaultValue={words.value}
                onChange={words.onChange}
              />
            </div>
            <div className="flex flex-wrap gap-2">
              <Filter parameter="in" label="Conversation" any="Anywhere" options={places.sort(byName)} />
              <Filter
                parameter="from"
                label="Author"
                any="Anyone"
                options={[...workspace.names].map(([id, name]) => ({ id, name }))}
              />
              <Filter parameter="days" label="Time" any="Any time" options={periods} />
            </div>
          </search>
          {query ? (
            <Results query={query} />
          ) : (
            <Empty icon={Search} title="Search everything you can read">
              Every word has to occur. Put "an exact phrase" in quotes.
            </Empty>
          )}
        </div>
      </div>
    </>
  );
}

function Filter({
  parameter,
  label,
  any,
  options,
}: {
  parameter: string;
  label: string;
  any: string;
  options: { id: string; name: string }[];
}) {
  return (
    <select
      aria-label={label}
      className="input h-8 w-auto max-w-56 truncate border-line text-sm text-soft field-sizing-content"
      {...useParameter(parameter)}
    >
      <option value="">{any}</option>
      {options.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </select>
  );
}

function Results({ query }: { query: string }) {
  const { organizationId } = useWorkspace();
  const request = {
    organizationId,
    query,
    conversationId: useParameter("in").value,
    authorId: useParameter("from").value,
    pageSize: 30,
  };
  const days = Math.round(Number(useParameter("days").value));
  const search = useInfiniteQuery({
    queryKey: [organizationId, "search", request, days],
    queryFn: ({ pageParam, signal }) =>
      api.chat.searchMessages(
        {
          ...request,
          pageToken: pageParam,
          since: days > 0 ? timestampFromMs(Date.now() - days * 86_400_000) : undefined,
        },
        { signal },
      ),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const messages = search.data?.pages.flatMap((page) => page.messages);
  if (search.error) return <Failure error={search.error} retry={() => void search.refetch()} />;
  if (!messages) return <Loading />;
  if (messages.length === 0 && !search.hasNextPage) {
    return (
      <Empty icon={SearchX} title="No message matches">
        Try fewer words, or take a filter off.
      </Empty>
    );
  }
  return (
    <>
      <ul aria-label="Results" className="mt-4 space-y-0.5">
        {messages.map((message) => (
          <Result key={message.id} message={message} query={query} />
        ))}
      </ul>
      {search.hasNextPage && (
        <Button className="mt-4 self-center" disabled={search.isFetching} onClick={() => void search.fetchNextPage()}>
          Show older results
        </Button>
      )}
    </>
  );
}
