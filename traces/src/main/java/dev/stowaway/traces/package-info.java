/** Events on disk: write, read, compare and export. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.traces;

import org.apiguardian.api.API;
