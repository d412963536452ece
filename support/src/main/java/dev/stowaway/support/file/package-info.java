/** Writes output files safely, and reads bundled ones. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.support.file;

import org.apiguardian.api.API;
