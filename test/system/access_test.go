package system

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Each method is tried on things that belong to the author, who is a Member, by each of these in turn.
// The order lets a method that destroys its target be refused to all others first.
var callers = []string{"nobody", "a Gateway", "a revoked token", "an outsider", "a removed member", "a Member", "an Admin", "an Owner", "the author"}

// access gives each caller's outcome: y for success, or the last digit of 401, 403 or 404, or 5 for a
// name that is taken by then or an Owner who cannot go. A * marks a success that must show nothing of the author's.
var access = map[string]string{
	"AccountService/Setup":                      "", // Public, and tested with its secret.
	"AccountService/SignIn":                     "",
	"AccountService/AcceptInvite":               "",
	"AccountService/ResetPassword":              "",
	"AccountService/GetServer":                  "*********",
	"AccountService/UpdateProfile":              "111*****y",
	"AccountService/DeleteAccount":              "1115***5y",
	"OrganizationService/CreatePasswordReset":   "1114433y3",
	"AccountService/GetSelf":                    "111*****y",
	"AccountService/CreateToken":                "111*****y",
	"AccountService/ListTokens":                 "111*****y",
	"AccountService/RevokeToken":                "11144444y",
	"AccountService/ChangePassword":             "111*****y",
	"AccountService/SignOut":                    "111*****y",
	"OrganizationService/CreateOrganization":    "111*****y",
	"OrganizationService/CreateInvite":          "111443yy3",
	"OrganizationService/ListMembers":           "11144yyyy",
	"OrganizationService/SetRole":               "111443yy3",
	"OrganizationService/RemoveMember":          "111443y44",
	"OrganizationService/GetOrganization":       "11144****",
	"OrganizationService/UpdateOrganization":    "111443yy3",
	"OrganizationService/SetRetention":          "1114433y3",
	"OrganizationService/ArchiveOrganization":   "1114433y3",
	"OrganizationService/ListInvites":           "111443yy3",
	"OrganizationService/RevokeInvite":          "111443y43",
	"OrganizationService/ResolveNames":          "11144yyyy",
	"ProjectService/CreateProject":              "11144*555",
	"ProjectService/ListProjects":               "11144*yyy",
	"ProjectService/RenameProject":              "111444yyy",
	"ProjectService/AddProjectMember":           "111444yyy",
	"ProjectService/RemoveProjectMember":        "111444yy4",
	"ConnectorService/CreateSetupCode":          "11144433y",
	"ConnectorService/RenameConnector":          "111444yyy",
	"ConnectorService/RevokeConnector":          "111444y44",
	"ConnectorService/ShareAgent":               "11144444y",
	"ConnectorService/ListConnectors":           "11144*yyy",
	"ConnectorService/ListAgents":               "11144***y",
	"ChatService/OpenDirect":                    "11144444y",
	"ChatService/CreateChannel":                 "11144*555",
	"ChatService/AddChannelMember":              "11144444y",
	"ChatService/RemoveChannelMember":           "11144444y",
	"ChatService/PreviewMessage":                "11144444y",
	"ChatService/ListConversations":             "11144***y",
	"ChatService/SendMessage":                   "11144444y",
	"ChatService/ListMessages":                  "11144444y",
	"ChatService/TraceMessage":                  "11144444y",
	"ChatService/RetryDelivery":                 "11144444y",
	"ChatService/StopDelivery":                  "11144444y",
	"ChatService/CreateSession":                 "11144444y",
	"ChatService/GetConversation":               "11144444y",
	"ChatService/UpdateConversation":            "11144444y",
	"ChatService/EditMessage":                   "11144444y",
	"ChatService/RemoveMessage":                 "11144444y",
	"ChatService/SetReaction":                   "11144444y",
	"ChatService/MarkRead":                      "11144444y",
	"ChatService/SetNotificationLevel":          "11144444y",
	"ChatService/SearchMessages":                "11144***y",
	"HealthService/ListGateways":                "11144*yyy",
	"HealthService/ListIncidents":               "11144*yyy",
	"HealthService/AcknowledgeIncident":         "111443yy3",
	"HealthService/ListAlerts":                  "111443yy3",
	"HealthService/DismissAlert":                "111443yy3",
	"HealthService/ListAgentHealth":             "11144*yyy",
	"HealthService/GetAgentHealth":              "111444yyy",
	"HealthService/GetWebhook":                  "1114433y3",
	"HealthService/SetWebhook":                  "1114433y3",
	"HealthService/RemoveWebhook":               "1114433y3",
	"HealthService/TestWebhook":                 "111443343", // There is none, so nothing is called.
	"ScheduleService/CreateSchedule":            "111443yy3",
	"ScheduleService/PreviewSchedule":           "11144****",
	"ScheduleService/GetSchedule":               "111444yy4",
	"ScheduleService/ListSchedules":             "111443yy3",
	"ScheduleService/ListScheduleRuns":          "111444yy4",
	"ScheduleService/PauseSchedule":             "111444yy4",
	"ScheduleService/ResumeSchedule":            "1114443y4",
	"ScheduleService/TakeOverSchedule":          "1114445y4",
	"ScheduleService/DeleteSchedule":            "111444y44",
	"ScheduleService/CreateTemplate":            "111443yy3",
	"ScheduleService/ListTemplates":             "11144****",
	"ScheduleService/UpdateTemplate":            "111443yy3",
	"ScheduleService/DeleteTemplate":            "111443y44",
	"CalendarService/CreateEvent":               "11144444y",
	"CalendarService/GetEvent":                  "11144444y",
	"CalendarService/ListOccurrences":           "11144***y",
	"CalendarService/UpdateEvent":               "11144444y",
	"CalendarService/CancelEvent":               "11144444y",
	"CalendarService/DeleteEvent":               "11144444y",
	"CalendarService/RespondToEvent":            "11144444y",
	"CalendarService/ExportCalendar":            "11144444y",
	"TaskService/CreateTask":                    "11144444y",
	"TaskService/GetTask":                       "11144444y",
	"TaskService/ListTasks":                     "11144***y",
	"TaskService/UpdateTask":                    "11144444y",
	"TaskService/DeleteTask":                    "11144444y",
	"TaskService/CommentOnTask":                 "11144444y",
	"TaskService/ListTaskRuns":                  "11144444y",
	"TaskService/RerunTask":                     "111444445",
	"NotificationService/ListNotifications":     "11144****",
	"NotificationService/MarkNotificationsRead": "11144****",
	"OperatorService/ListOrganizations":         "444444444",
	"OperatorService/SuspendOrganization":       "444444444",
	"OperatorService/IssuePasswordReset":        "444444444",
	"OperatorService/CreateFirstOwner":          "444444444", // Not on the main port.
	"OperatorService/AddGateway":                "444444444",
}

func TestEveryMethodAgainstEveryCaller(t *testing.T) {
	protoregistry.GlobalFiles.RangeFilesByPackage("holdfast.v1", func(file protoreflect.FileDescriptor) bool {
		for s := range file.Services().Len() {
			service := file.Services().Get(s)
			for m := range service.Methods().Len() {
				name := string(service.Name()) + "/" + string(service.Methods().Get(m).Name())
				if want, listed := access[name]; !listed {
					t.Errorf("%s has no row", name)
				} else if want != "" {
					t.Run(name, func(t *testing.T) { inWorld(t, func(w *world) { w.wantAccess(name, want) }) })
				}
			}
		}
		return true
	})
}

func (w *world) wantAccess(method, want string) {
	const member = v1.Role_ROLE_MEMBER
	author, removed, outsider := w.join("author", member), w.join("removed", v1.Role_ROLE_ADMIN), w.join("outsider", member)
	must(outsider.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Elsewhere"}))(w.t)
	w.wantNone(w.remove(removed.id))
	w.wantNone(w.remove(outsider.id))
	revoked := must(author.Accounts.CreateToken(w.ctx(), &v1.CreateTokenRequest{Name: "old"}))(w.t)
	must(author.Accounts.RevokeToken(w.ctx(), &v1.RevokeTokenRequest{Id: revoked.Id}))(w.t)

	// One body serves every method, since each ignores the fields that it does not know.
	body := map[string]any{
		"organizationId": w.org, "userId": author.id, "role": "ROLE_MEMBER", "name": "Name", "text": "hi",
		"scope": "SHARE_SCOPE_ORGANIZATION", "currentPassword": password, "newPassword": password, "password": password,
		"title": "Title", "emoji": "👍", "query": "private", "retention": map[string]any{"days": 30}, "ids": []string{author.id},
		"id": must(author.Accounts.CreateToken(w.ctx(), &v1.CreateTokenRequest{Name: "script"}))(w.t).Id,
	}
	var p peer
	w.as(author, func() {
		p = w.peer()
		sent := w.send(p.conversation, "private")
		body["connectorId"], body["conversationId"], body["agentId"] = p.ConnectorID, p.conversation, sent.Deliveries[0].AgentId
		body["messageId"], body["deliveryId"] = sent.Id, sent.Deliveries[0].Id
		if strings.HasSuffix(method, "ChannelMember") || strings.HasSuffix(method, "UpdateConversation") {
			body["conversationId"] = w.channel("secret", true)
		}
		if strings.HasPrefix(method, "Project") {
			body["projectId"] = w.project("Apollo").Id
		}
	})
	w.addWork(method, author, body)
	switch _, name, _ := strings.Cut(method, "/"); name {
	case "OpenDirect":
		delete(body, "userId")
	case "UpdateConversation":
		delete(body, "title")
	case "RevokeInvite":
		body["id"] = w.invite(member).Id
	case "ListIncidents", "AcknowledgeIncident", "ListAlerts", "DismissAlert":
		p.say(frame{"type": "ping"})
		p.drop()
		time.Sleep(13 * time.Minute)
		body["incidentId"], body["alertId"] = w.incidents()[0].Id, w.standingAlerts()[0].Id
	case "SetWebhook":
		body["url"] = "https://localhost/hook"
	case "SearchMessages":
		body["found"] = body["conversationId"]
		delete(body, "conversationId")
	}
	tokens := []string{
		"", p.ConnectorToken, revoked.Token, outsider.token, removed.token,
		w.join("member", member).token, w.join("admin", v1.Role_ROLE_ADMIN).token, w.token, author.token,
	}

	for i, caller := range callers {
		w.token = tokens[i]
		status, answer := w.request(http.MethodPost, "/holdfast.v1."+method, "application/json", string(must(json.Marshal(body))(w.t)))
		if wantStatus := map[byte]int{'y': 200, '*': 200, '1': 401, '3': 403, '4': 404, '5': 400}[want[i]]; status != wantStatus {
			w.t.Errorf("%s got %d %s, want %d", caller, status, answer, wantStatus)
		}
		for _, field := range []string{"userId", "id", "connectorId", "agentId", "conversationId", "messageId", "projectId", "eventId", "taskId", "scheduleId", "found"} {
			if id, _ := body[field].(string); id != "" && want[i] != 'y' && strings.Contains(answer, id) {
				w.t.Errorf("%s learnt the author's %s: %s", caller, field, answer)
			}
		}
	}
}

// addWork gives the author an event and a task in their conversation with an agent, and the Owner a template
// and a schedule in #general.
func (w *world) addWork(method string, author person, body map[string]any) {
	conversation, _ := body["conversationId"].(string)
	switch group, _, _ := strings.Cut(method, "Service/"); group {
	case "Schedule":
		body["conversationId"], body["intervalMinutes"] = w.channels()["general"], 5
		body["scheduleId"] = w.schedule(w.channels()["general"], "hi", 5)
		if strings.Contains(method, "Template") {
			body["templateId"] = must(w.api.Schedules.CreateTemplate(w.ctx(), &v1.CreateTemplateRequest{OrganizationId: w.org, Name: "Name", Text: "hi"}))(w.t).Template.Id
		}
	case "Calendar":
		details := &v1.EventDetails{Title: "private", Start: "2000-01-02T09:00", TimeZone: "UTC"}
		body["details"], body["from"], body["to"], body["response"] = details, "2000-01-01T00:00:00Z", "2000-02-01T00:00:00Z", "EVENT_RESPONSE_GOING"
		body["eventId"] = must(author.Calendar.CreateEvent(w.ctx(), &v1.CreateEventRequest{OrganizationId: w.org, ConversationId: conversation, Details: details}))(w.t).Event.Id
	case "Task":
		details := &v1.TaskDetails{Title: "private"}
		body["details"] = details
		body["taskId"] = must(author.Tasks.CreateTask(w.ctx(), &v1.CreateTaskRequest{OrganizationId: w.org, ConversationId: conversation, Details: details}))(w.t).Task.Id
	}
}

func (w *world) schedule(conversation, text string, minutes int32) string {
	request := &v1.CreateScheduleRequest{OrganizationId: w.org, ConversationId: conversation, Text: text, IntervalMinutes: minutes}
	return must(w.api.Schedules.CreateSchedule(w.ctx(), request))(w.t).Schedule.Id
}

func TestIDsOfOneOrganizationOpenNothingInAnother(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		sent := w.send(p.conversation, "private")
		other := must(w.api.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Other"}))(w.t).Organization.Id
		for _, organization := range []string{other, "_.>"} {
			body := string(must(json.Marshal(map[string]any{
				"organizationId": organization, "name": "Name", "text": "hi", "query": "private", "scope": "SHARE_SCOPE_SELF", "connectorId": p.ConnectorID,
				"conversationId": p.conversation, "agentId": sent.Deliveries[0].AgentId, "messageId": sent.Id, "deliveryId": sent.Deliveries[0].Id,
			}))(w.t))
			for method := range access {
				lists := strings.Contains(method, "/List") && !strings.HasSuffix(method, "/ListMessages")
				if lists || strings.HasSuffix(method, "/CreateChannel") || !strings.HasPrefix(method, "Ch") && !strings.HasPrefix(method, "Co") { // Only the connector and chat methods take these ids.
					continue
				}
				if status, answer := w.request(http.MethodPost, "/holdfast.v1."+method, "application/json", body); status != http.StatusNotFound {
					w.t.Errorf("%s in %s got %d %s", method, organization, status, answer)
				}
			}
		}
		if status, _ := w.request(http.MethodGet, "/debug/pprof/", "", ""); status != http.StatusNotFound {
			w.t.Errorf("the profiler answers on the main port with %d", status)
		}
	})
}
