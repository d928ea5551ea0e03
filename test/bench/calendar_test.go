package main

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

// BenchmarkCalendarAndTasks reads as one person, who has so many weekly events and so many tasks.
func BenchmarkCalendarAndTasks(b *testing.B) {
	ctx, dir := b.Context(), b.TempDir()
	server := must(process.NewServer(process.Holdfast{Path: must(process.Build(ctx, dir))(b), Home: dir}, filepath.Join(dir, "data")))(b)
	must(0, server.Start(ctx))(b)
	defer server.Kill()
	owner := must(server.Setup(ctx))(b)
	org, now, made := owner.OrganizationID, time.Now(), 0

	for _, count := range []int{100, 10_000} {
		var creating errgroup.Group
		for creating.SetLimit(32); made < count; made++ {
			start := now.Add(time.Duration(-made) * time.Hour).Format("2006-01-02T15:04")
			creating.Go(func() error {
				_, err := owner.Calendar.CreateEvent(ctx, &holdfastv1.CreateEventRequest{OrganizationId: org, Details: &holdfastv1.EventDetails{
					Title: "Review", Start: start, TimeZone: "Europe/Berlin", Repeat: &holdfastv1.Repeat{Frequency: holdfastv1.Frequency_FREQUENCY_WEEKLY},
				}})
				if err == nil {
					_, err = owner.Tasks.CreateTask(ctx, &holdfastv1.CreateTaskRequest{OrganizationId: org, Details: &holdfastv1.TaskDetails{Title: "Send the invoice"}})
				}
				return err
			})
		}
		must(0, creating.Wait())(b)
		b.Run(fmt.Sprint("month/", count), func(b *testing.B) {
			for b.Loop() {
				must(owner.Calendar.ListOccurrences(ctx, &holdfastv1.ListOccurrencesRequest{
					OrganizationId: org, PageSize: 1000, From: timestamppb.New(now), To: timestamppb.New(now.AddDate(0, 1, 0)),
				}))(b)
			}
		})
		b.Run(fmt.Sprint("export/", count), func(b *testing.B) {
			for b.Loop() {
				must(owner.Calendar.ExportCalendar(ctx, &holdfastv1.ExportCalendarRequest{OrganizationId: org}))(b)
			}
		})
		b.Run(fmt.Sprint("tasks/", count), func(b *testing.B) {
			for b.Loop() {
				must(owner.Tasks.ListTasks(ctx, &holdfastv1.ListTasksRequest{OrganizationId: org}))(b)
			}
		})
	}
}
