/* Reads the current stack, to find the places in the application that it passes through. */
#include "jvm/jvm.h"

#include "bytecode/code.h"

#include <stdio.h>
#include <string.h>

#define NEAR_FRAMES 24
#define ALL_FRAMES 512
#define PATH_FRAMES 4

/* Both are under the facts' lock. */
static struct map methods;
static struct map sites;

union packed_method {
    struct {
        unsigned is_known : 1, origin : 2, is_lambda : 1, is_synthetic : 1, is_main : 1;
        unsigned is_constructor : 1, is_initializer : 1, is_test_runner : 1, is_virtual_thread : 1;
        unsigned class_hash : 16;
    } bits;
    uint64_t number;
};

struct method_names {
    char class[CLASS_NAME_BYTES];
    char method[CLASS_NAME_BYTES];
    char file[CLASS_NAME_BYTES];
};

static void copy_and_free(char to[CLASS_NAME_BYTES], char *from)
{
    snprintf(to, CLASS_NAME_BYTES, "%s", from != NULL ? from : "");
    deallocate(from);
}

static void read_names(JNIEnv *env, jmethodID method, struct method_names *names)
{
    jclass class = NULL;
    char *name = NULL;
    char *file = NULL;
    (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class);
    (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    (*jvmti)->GetSourceFileName(jvmti, class, &file);
    class_name(class, names->class);
    copy_and_free(names->method, name);
    copy_and_free(names->file, file);
    (*env)->DeleteLocalRef(env, class);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static union packed_method examine(JNIEnv *env, jmethodID method)
{
    struct method_names names;
    read_names(env, method, &names);
    jboolean is_synthetic = false;
    (*jvmti)->IsMethodSynthetic(jvmti, method, &is_synthetic);
    union packed_method packed = {.number = 0};
    packed.bits.is_known = true;
    packed.bits.origin = origin_of_class(names.class);
    packed.bits.is_lambda = starts_with(names.method, "lambda$");
    packed.bits.is_synthetic = is_synthetic && !packed.bits.is_lambda;
    packed.bits.is_main = strcmp(names.method, "main") == 0;
    packed.bits.is_constructor = strcmp(names.method, "<init>") == 0;
    packed.bits.is_initializer = strcmp(names.method, "<clinit>") == 0;
    packed.bits.is_test_runner = packed.bits.origin == CODE_TOOL;
    packed.bits.is_virtual_thread = strcmp(names.class, "java/lang/VirtualThread") == 0;
    packed.bits.class_hash = (uint16_t)hash_bytes(names.class, strcspn(names.class, "$"));
    return packed;
}

struct method_facts method_facts(JNIEnv *env, jmethodID method)
{
    facts_lock();
    union packed_method packed = {.number = map_get(&methods, (uintptr_t)method)};
    facts_unlock();
    if (packed.number == 0) {
        packed = examine(env, method);
        facts_lock();
        map_put(&methods, (uintptr_t)method, packed.number);
        facts_unlock();
    }
    return (struct method_facts){
        packed.bits.origin,         packed.bits.is_lambda,         packed.bits.is_synthetic,
        packed.bits.is_main,        packed.bits.is_constructor,    packed.bits.is_initializer,
        packed.bits.is_test_runner, packed.bits.is_virtual_thread, packed.bits.class_hash};
}

static int line_at(jmethodID method, jlocation location)
{
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL;
    if ((*jvmti)->GetLineNumberTable(jvmti, method, &count, &lines) != JVMTI_ERROR_NONE) {
        return 0;
    }
    jvmtiLineNumberEntry best = {-1, 0};
    for (jint i = 0; i < count; i++) {
        if (lines[i].start_location <= location && lines[i].start_location > best.start_location) {
            best = lines[i];
        }
    }
    deallocate(lines);
    return best.line_number;
}

/* "Orders.place", and "Orders.place.lambda" for "lambda$place$3", whose number any edit changes. */
static void name_function(struct method_names *names, char *function, size_t room)
{
    const char *slash = strrchr(names->class, '/');
    char *class = names->class + (slash != NULL ? slash + 1 - names->class : 0);
    for (char *dollar = class; (dollar = strchr(dollar + 1, '$')) != NULL;) {
        if (dollar[1] >= '0' && dollar[1] <= '9') {
            *dollar = '\0';
            break;
        }
        class = dollar + 1;
    }
    bool is_lambda = starts_with(names->method, "lambda$");
    const char *method = names->method + (is_lambda ? strlen("lambda$") : 0);
    method = strcmp(method, "<init>") == 0     ? "new"
             : strcmp(method, "<clinit>") == 0 ? "static"
                                               : method;
    snprintf(function, room, "%s.%.*s%s", class, (int)strcspn(method, is_lambda ? "$" : ""), method,
             is_lambda ? ".lambda" : "");
}

int site_at(JNIEnv *env, jmethodID method, jlocation location)
{
    uint64_t key = HASH_OF((int64_t)(uintptr_t)method, location);
    facts_lock();
    int site = (int)map_get(&sites, key);
    facts_unlock();
    if (site != 0) {
        return site;
    }
    struct method_names names;
    read_names(env, method, &names);
    char function[3 * CLASS_NAME_BYTES];
    name_function(&names, function, sizeof function);
    enum code_origin origin = method_facts(env, method).origin;
    int line = line_at(method, location < 0 ? 0 : location);
    facts_lock();
    site = fact_site(origin == CODE_PLATFORM ? ORIGIN_TOOL : (enum site_origin)origin, function,
                     names.file, line);
    map_put(&sites, key, (uint64_t)site);
    facts_unlock();
    return site;
}

struct stack {
    jvmtiFrameInfo frames[ALL_FRAMES];
    struct method_facts methods[ALL_FRAMES];
    int count;
    enum code_origin origin; /* the application, unless none of its code is there */
    int nearest, outermost;  /* the frames of that origin, or -1 */
};

static void read_stack(JNIEnv *env, int depth, struct stack *stack)
{
    stack->count = 0;
    (*jvmti)->GetStackTrace(jvmti, NULL, 1, depth, stack->frames, &stack->count);
    stack->origin = CODE_PLATFORM;
    stack->nearest = stack->outermost = -1;
    for (int i = 0; i < stack->count; i++) {
        struct method_facts method = method_facts(env, stack->frames[i].method);
        method.origin = method.is_synthetic ? CODE_PLATFORM : method.origin;
        stack->methods[i] = method;
        if (method.origin < stack->origin) {
            stack->origin = method.origin;
            stack->nearest = i;
        }
        if (method.origin == stack->origin && method.origin != CODE_PLATFORM) {
            stack->outermost = i;
        }
    }
}

static int frame_site(JNIEnv *env, const struct stack *stack, int i)
{
    return site_at(env, stack->frames[i].method, stack->frames[i].location);
}

/* What a constructor makes is the same thing whoever calls the constructor. */
static struct place nearest_place(JNIEnv *env, const struct stack *stack, bool is_birth)
{
    struct place place = {0};
    for (int i = stack->nearest, taken = 0; i >= 0 && i < stack->count && taken < PATH_FRAMES;
         i++) {
        const struct method_facts *method = &stack->methods[i];
        if (method->origin == stack->origin) {
            int site = frame_site(env, stack, i);
            place.site = taken++ == 0 ? site : place.site;
            place.path = hash_mix(place.path, facts.sites[site].hash);
            if (is_birth && (method->is_constructor || method->is_initializer)) {
                break;
            }
        }
    }
    return place;
}

static bool is_under_test_runner(const struct stack *stack)
{
    for (int i = stack->outermost + 1; i < stack->count; i++) {
        if (stack->methods[i].is_test_runner) {
            return true;
        }
    }
    return false;
}

static void add_entry(JNIEnv *env, const struct stack *stack, struct place *place)
{
    if (stack->outermost < 0) {
        return;
    }
    const struct method_facts *outermost = &stack->methods[stack->outermost];
    bool is_test = is_under_test_runner(stack);
    place->entry = site_at(env, stack->frames[stack->outermost].method, -1);
    place->is_harness = is_test || outermost->is_main || outermost->is_initializer;
    place->is_driver =
        place->is_harness &&
        (stack->nearest == stack->outermost ||
         (is_test && stack->methods[stack->nearest].class_hash == outermost->class_hash));
}

struct place place_here(JNIEnv *env, bool wants_entry)
{
    struct stack stack;
    read_stack(env, wants_entry ? ALL_FRAMES : NEAR_FRAMES, &stack);
    if (!wants_entry && stack.count == NEAR_FRAMES && stack.origin != CODE_APPLICATION) {
        read_stack(env, ALL_FRAMES, &stack);
    }
    struct place place = nearest_place(env, &stack, false);
    if (wants_entry) {
        add_entry(env, &stack, &place);
    }
    return place;
}

static int innermost_initializer(JNIEnv *env, const struct stack *stack)
{
    for (int i = 0; i < stack->count; i++) {
        if (stack->methods[i].is_initializer && stack->methods[i].origin == CODE_APPLICATION) {
            return site_at(env, stack->frames[i].method, -1);
        }
    }
    return 0;
}

int initializer_here(JNIEnv *env)
{
    struct stack stack;
    read_stack(env, ALL_FRAMES, &stack);
    return innermost_initializer(env, &stack);
}

struct place place_of_caller(JNIEnv *env, jmethodID *method)
{
    jlocation location = 0;
    if ((*jvmti)->GetFrameLocation(jvmti, NULL, 1, method, &location) != JVMTI_ERROR_NONE) {
        *method = NULL;
        return (struct place){0};
    }
    return (struct place){.site = site_at(env, *method, location)};
}

bool is_started_by_library(JNIEnv *env)
{
    /* Each of these ends a thread when its one task has, or is a pool that has hooks. */
    static const char *const known[] = {
        "java/lang/",
        "java/util/concurrent/",
        "kotlin/concurrent/",
        "com/google/common/",
        "org/springframework/core/task/",
        "org/apache/tomcat/util/threads/",
        "org/eclipse/jetty/util/thread/",
    };
    jmethodID method = NULL;
    jlocation location = 0;
    if ((*jvmti)->GetFrameLocation(jvmti, NULL, 2, &method, &location) != JVMTI_ERROR_NONE) {
        return false;
    }
    struct method_names names;
    read_names(env, method, &names);
    enum code_origin origin = origin_of_class(names.class);
    /* A generated class, as for Thread::start, stands for the application's. */
    bool is_library =
        (origin == CODE_LIBRARY || origin == CODE_PLATFORM) && strstr(names.class, "$$") == NULL;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        is_library &= !starts_with(names.class, known[i]);
    }
    return is_library;
}

/* The first instruction after a frame's call that does more than cast or wrap the result. */
static int next_opcode(const jvmtiFrameInfo *frame)
{
    jint length = 0;
    unsigned char *bytes = NULL;
    if (frame->location < 0 ||
        (*jvmti)->GetBytecodes(jvmti, frame->method, &length, &bytes) != JVMTI_ERROR_NONE) {
        return OP_NOP;
    }
    struct input code = {bytes, bytes + length, false};
    size_t pc = (size_t)frame->location;
    int opcode = OP_NOP;
    do {
        size_t step = instruction_length(code, pc);
        pc += step;
        opcode = step > 0 && pc < (size_t)length ? bytes[pc] : OP_NOP;
    } while (opcode == OP_CHECKCAST || opcode == OP_INVOKESPECIAL || opcode == OP_INVOKESTATIC);
    deallocate(bytes);
    return opcode;
}

/* Follows a new object out through returns and constructors, to the frame that keeps it. */
static int find_keeper(const struct stack *stack, int *opcode)
{
    int i = stack->nearest;
    for (; i < stack->count && stack->methods[i].origin == stack->origin; i++) {
        *opcode = next_opcode(&stack->frames[i]);
        if (*opcode != OP_ARETURN &&
            (!stack->methods[i].is_constructor || *opcode == OP_PUTSTATIC)) {
            return i;
        }
    }
    *opcode = OP_PUTFIELD;
    return i - 1;
}

struct birth birth_here(JNIEnv *env)
{
    struct stack stack;
    read_stack(env, ALL_FRAMES, &stack);
    struct birth birth = {.place = nearest_place(env, &stack, true)};
    add_entry(env, &stack, &birth.place);
    birth.initializer = innermost_initializer(env, &stack);
    bool is_static = false;
    for (int i = 0; i < stack.count; i++) {
        const struct method_facts *method = &stack.methods[i];
        is_static |= method->is_initializer;
        birth.is_for_jvm |= method->is_virtual_thread && (stack.nearest < 0 || i < stack.nearest);
    }
    if (stack.nearest < 0) {
        return birth;
    }
    int opcode = OP_NOP;
    int keeper = find_keeper(&stack, &opcode);
    const struct method_facts *outermost = &stack.methods[stack.outermost];
    bool is_beside_entry = stack.methods[keeper].class_hash == outermost->class_hash;
    birth.method = stack.frames[stack.nearest].method;
    birth.is_local = opcode == OP_ASTORE || (opcode >= OP_ASTORE_0 && opcode <= OP_ASTORE_3);
    birth.is_under_main = birth.place.is_harness && is_beside_entry;
    birth.may_be_own = !is_static && opcode != OP_PUTSTATIC;
    if (birth.place.is_harness) {
        birth.may_be_own &=
            birth.is_local && keeper != stack.outermost && (!is_beside_entry || outermost->is_main);
    }
    return birth;
}
