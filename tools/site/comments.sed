# The headers have plain comments. This marks them for Doxygen.

# Their text is only text.
/^ *\/?\*/ {
    s/[\\@<>#%]/\\&/g
}

# The first is about the file, one after code is about that code, and any other about what follows.
1 s|^/\* |/** @file\n * |
s|([;,0-9a-z)] +)/\* |\1/**< |
s|^( *)/\* |\1/** |

# Indented lines are a table or an example.
s|^ \*   (.*) \*/$| * <pre style="margin: 0">\1</pre> */|
s|^ \*   (.*)$| * <pre style="margin: 0">\1</pre>|
