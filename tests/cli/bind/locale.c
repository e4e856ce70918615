/* Prints the devices of a selector, in the locale that the environment names. */
#include <locale.h>
#include <stdio.h>
#include <yoke/yoke.h>

int main(int count, char **words) {
    yoke_runtime *runtime = NULL;
    yoke_device *devices[8];
    size_t found = 0;
    if (count < 2 || !setlocale(LC_ALL, ""))
        return 2;
    if (yoke_open(NULL, &runtime) || yoke_select(runtime, words[1], devices, 8, &found))
        puts(yoke_last_error());
    for (size_t i = 0; i < found; i++)
        puts(yoke_device_id(devices[i]));
    return yoke_close(runtime) != YOKE_SUCCESS;
}
