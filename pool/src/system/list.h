/* A circular, intrusive list. Linking never allocates, so it never fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A link that is in no list is zeroed. */
struct link {
    struct link *next;
    struct link *previous;
};

struct list {
    struct link head;
};

#define LIST_INITIALIZER(list)                                                                     \
    {                                                                                              \
        {                                                                                          \
            &(list).head, &(list).head                                                             \
        }                                                                                          \
    }
#define CONTAINER(pointer, type, member)                                                           \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* The body must not unlink `at`. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `at`
#define list_for_each(at, list)                                                                    \
    for (struct link *at = (list)->head.next; (at) != &(list)->head; (at) = (at)->next)
// NOLINTEND(bugprone-macro-parentheses)

static inline void list_init(struct list *list)
{
    list->head.next = &list->head;
    list->head.previous = &list->head;
}

static inline bool list_is_empty(const struct list *list)
{
    return list->head.next == &list->head;
}

/* The link after `at`, or NULL at the end. */
static inline struct link *list_next(const struct list *list, const struct link *at)
{
    return at->next == &list->head ? NULL : at->next;
}

static inline struct link *list_first(const struct list *list)
{
    return list_next(list, &list->head);
}

static inline struct link *list_last(const struct list *list)
{
    return list_is_empty(list) ? NULL : list->head.previous;
}

static inline void list_append(struct list *list, struct link *link)
{
    link->next = &list->head;
    link->previous = list->head.previous;
    link->previous->next = link;
    list->head.previous = link;
}

static inline bool link_is_listed(const struct link *link)
{
    return link->next != NULL;
}

static inline void link_remove(struct link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (struct link){0};
}

/* Removes and returns the first link, or NULL. */
static inline struct link *list_pop(struct list *list)
{
    struct link *first = list_first(list);
    if (first != NULL) {
        list->head.next = first->next;
        first->next->previous = &list->head;
        *first = (struct link){0};
    }
    return first;
}

/* Makes `first` the first, with those that were before it at the end. */
static inline void list_turn_to(struct list *list, struct link *first)
{
    link_remove(&list->head);
    list->head = (struct link){.next = first, .previous = first->previous};
    first->previous->next = &list->head;
    first->previous = &list->head;
}

/* Moves all of `from` to the end of `to`. */
static inline void list_splice(struct list *to, struct list *from)
{
    if (list_is_empty(from)) {
        return;
    }
    from->head.next->previous = to->head.previous;
    to->head.previous->next = from->head.next;
    from->head.previous->next = &to->head;
    to->head.previous = from->head.previous;
    list_init(from);
}
