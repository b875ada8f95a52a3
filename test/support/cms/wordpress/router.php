<?php
define('ABSPATH', getenv('SITE_FOLDER') . '/');
file_put_contents(ABSPATH . 'requests.log', $_SERVER['REQUEST_URI'] . "\n", FILE_APPEND);

// As WordPress's own rewrite rules do: a file that exists answers for itself, and index.php for the rest.
$path = parse_url($_SERVER['REQUEST_URI'], PHP_URL_PATH);
$script = is_file(ABSPATH . $path) ? $path : (is_file(ABSPATH . "$path/index.php") ? rtrim($path, '/') : '') . '/index.php';
if (!str_ends_with($script, '.php')) return false;
$_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = $script;
unset($_SERVER['PATH_INFO']);
require ABSPATH . $script;
