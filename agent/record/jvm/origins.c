/* Tells the application's classes from those of its libraries and tools.
 *
 * A class is the application's if the user says so, if it comes from a folder and not from a jar,
 * or if no list here has its package. */
#include "jvm/jvm.h"

#include <stdlib.h>
#include <string.h>

static const char platform[] = "java/,javax/,jdk/,sun/,com/sun/";
static const char test_runners_and_tools[] =
    "org/junit/,junit/,org/testng/,org/opentest4j/,org/spockframework/,org/apache/maven/,"
    "org/codehaus/plexus/,org/eclipse/aether/,org/eclipse/sisu/,org/sonatype/,org/fusesource/,"
    "org/debian/maven/,org/gradle/,worker/org/gradle/,net/rubygrapefruit/,org/apache/tools/,"
    "org/jacoco/,com/vladium/,com/intellij/rt/,picocli/";
static const char libraries[] =
    "org/apache/,org/springframework/,org/eclipse/,org/hibernate/,org/jboss/,org/glassfish/,"
    "org/slf4j/,org/h2/,org/hsqldb/,org/postgresql/,org/mariadb/,org/sqlite/,org/mockito/,"
    "org/assertj/,org/hamcrest/,org/awaitility/,org/aopalliance/,org/aspectj/,org/objectweb/,"
    "org/codehaus/,org/jetbrains/,org/yaml/,org/xml/,org/w3c/,org/xnio/,org/quartz/,jakarta/,"
    "com/google/,com/zaxxer/,com/fasterxml/,com/mysql/,com/github/benmanes/,com/squareup/,"
    "com/amazonaws/,com/lmax/,software/amazon/,ch/qos/,net/bytebuddy/,io/netty/,io/grpc/,"
    "io/micrometer/,io/opentelemetry/,io/reactivex/,io/undertow/,io/vertx/,io/quarkus/,"
    "io/micronaut/,io/github/resilience4j/,reactor/,okhttp3/,okio/,kotlin/,kotlinx/,scala/,akka/,"
    "groovy/,clojure/";

/* The names of the classes that came from folders. Under the facts' lock. */
static struct map from_folders;

static bool is_listed(const char *name, const char *list)
{
    while (list != NULL && *list != '\0') {
        size_t length = strcspn(list, ",");
        if (length > 0 && strncmp(name, list, length) == 0) {
            return true;
        }
        list += length + (list[length] == ',');
    }
    return false;
}

static bool is_generated(const char *name)
{
    return strstr(name, "$$") != NULL || strstr(name, "$Proxy") != NULL ||
           strstr(name, "$MockitoMock$") != NULL;
}

enum code_origin origin_of_class(const char *name)
{
    if (is_generated(name) || is_listed(name, platform)) {
        return CODE_PLATFORM;
    }
    facts_lock();
    bool is_from_folder = map_get(&from_folders, hash_text(name)) != 0;
    facts_unlock();
    if (is_from_folder || is_listed(name, getenv(LOG_PACKAGES_VARIABLE))) {
        return CODE_APPLICATION;
    }
    if (is_listed(name, test_runners_and_tools)) {
        return CODE_TOOL;
    }
    return is_listed(name, libraries) ? CODE_LIBRARY : CODE_APPLICATION;
}

/* It reads fields, since a call could load a class in the middle of loading this one. */
static bool comes_from_folder(JNIEnv *env, jobject domain)
{
    jobject source = object_field(env, domain, "codesource", "Ljava/security/CodeSource;");
    jobject location = object_field(env, source, "location", "Ljava/net/URL;");
    jstring path = object_field(env, location, "path", "Ljava/lang/String;");
    jsize length = path != NULL ? (*env)->GetStringLength(env, path) : 0;
    jchar end[2] = {0};
    if (length >= 2) {
        (*env)->GetStringRegion(env, path, length - 2, 2, end);
    }
    /* A jar inside another ends with "!/". */
    return end[1] == '/' && end[0] != '!';
}

enum code_origin origin_of_new_class(JNIEnv *env, const char *name, jobject domain)
{
    enum code_origin origin = origin_of_class(name);
    if (origin != CODE_LIBRARY || !comes_from_folder(env, domain)) {
        return origin;
    }
    facts_lock();
    map_put(&from_folders, hash_text(name), 1);
    facts_unlock();
    return CODE_APPLICATION;
}
